// A full cluster of 480 GPUs, as a mock with a history, for the served pages.
import { folder, random, user } from './cli.mjs';
import { now, sql } from './past.mjs';

const kTypes = [
  { prefix: 'h', gres: 'h100', nodes: 20, cards: 8, partition: 'large' },
  { prefix: 'a', gres: 'a100', nodes: 56, cards: 4, partition: 'gpu' },
  { prefix: 'l', gres: 'l40s', nodes: 16, cards: 6, partition: 'gpu' },
];

/** Many begin alike, as at a real site. */
export const kUsers = ['alice', 'alex', 'alina', 'al', 'jo.smith', 'jo.park', 'user017', 'user018', 'user117', 'wei'];

/** Their cards are all at 0%, and no others are. The worst comes first. */
export const kIdleJobs = [
  { id: 9001, user: 'wei', node: 'h1', cards: 8, hours: 3 },
  { id: 9002, user: 'alex', node: 'a1', cards: 4, hours: 30 },
  { id: 9003, user: 'alex', node: 'a10', cards: 2, hours: 1 },
];

function jobLine({ id, user, node, gres, partition, first, cards, start }) {
  const account = user.startsWith('al') ? 'physics' : 'biology';
  return (
    `JobId=${id} JobName=run${id} UserId=${user}(1) GroupId=lab(1) Account=${account} QOS=normal JobState=RUNNING ` +
    `SubmitTime=${start - 60} StartTime=${start} EndTime=${start + 172800} Partition=${partition} NodeList=${node} ` +
    `NumNodes=1 TRES=cpu=${cards},node=1,gres/gpu=${cards} Nodes=${node} ` +
    `GRES=gpu:${gres}:${cards}(IDX:${first}-${first + cards - 1}) MinCPUsNode=1\n`
  );
}

function nodeLine({ name, gres, cards, partition }, used) {
  return (
    `NodeName=${name} CPUAlloc=${used} CPUTot=64 Gres=gpu:${gres}:${cards} GresUsed=gpu:${gres}:${used} ` +
    `RealMemory=512000 AllocMem=0 FreeMem=500000 State=${used ? 'MIXED' : 'IDLE'} Partitions=${partition}\n`
  );
}

// Only l16 has no job, and a10 has two free cards.
function jobsOn(node, dice, firstId) {
  const place = { node: node.name, gres: node.gres, partition: node.partition };
  const idle = kIdleJobs.find((job) => job.node === node.name);
  if (idle) return [{ ...idle, ...place, first: 0, start: now() - idle.hours * 3600, use: 0 }];
  const jobs = [];
  for (let first = 0; first < node.cards && node.name !== 'l16'; first += jobs.at(-1).cards) {
    const cards = Math.min(dice.one(1, 2, 4, 8), node.cards - first);
    const [start, use] = [now() - 3600 - dice.below(80000), dice.one(8, 25, 55, 85, 95, 95, 99, 99)];
    jobs.push({ id: firstId + jobs.length, user: dice.one(...kUsers), ...place, first, cards, start, use });
  }
  return jobs;
}

export function busyMock() {
  const dice = random(5);
  const nodes = kTypes.flatMap((type) =>
    Array.from({ length: type.nodes }, (_, i) => ({ ...type, name: `${type.prefix}${i + 1}` })),
  );
  const jobs = [];
  let scontrol = '';
  for (const node of nodes) {
    const own = jobsOn(node, dice, 1000 + jobs.length);
    const used = own.reduce((sum, job) => sum + job.cards, 0);
    jobs.push(...own);
    scontrol += nodeLine(node, used);
  }
  return { nodes, jobs, dir: folder({ scontrol, jobdetail: jobs.map(jobLine).join('') }) };
}

/** Samples of every held card, for the last ten minutes. */
export function measure(file, jobs) {
  const cards = jobs.flatMap((job) => Array.from({ length: job.cards }, (_, i) => ({ job, gpu: job.first + i })));
  const rows = cards.map(({ job, gpu }, i) => `(${i + 1}, 1, '${job.node}', ${gpu})`);
  const samples = cards.flatMap(({ job }, i) =>
    [600, 300, 0].map((ago) => `(${now() - ago}, ${i + 1}, ${job.id}, ${job.use}, NULL)`),
  );
  return sql(file, `INSERT INTO cards VALUES ${rows}; INSERT INTO samples VALUES ${samples}`);
}

/** Two weeks, in which 8 H100 were free each Saturday from 02:00 to 06:00 UTC, and 2 A100 always. */
export function watchForTwoWeeks(file) {
  const lastHour = Math.floor(now() / 3600) * 3600;
  const statements = ['DELETE FROM availability', 'DELETE FROM type_availability'];
  for (let first = lastHour - 14 * 86400; first <= lastHour; first += 3600) {
    const time = new Date(first * 1000);
    const h100 = time.getUTCDay() === 6 && time.getUTCHours() >= 2 && time.getUTCHours() < 6 ? 8 : 0;
    const span = (free, most, total) => `id, ${first}, ${Math.min(first + 3600, now())}, 0, ${free}, ${total}, ${most}`;
    const insert = (table, values, owners) => statements.push(`INSERT INTO ${table} SELECT ${values} FROM ${owners}`);
    insert('availability', span(h100 + 2, Math.max(h100, 2), 480), "partitions WHERE name = ''");
    insert('availability', span(h100, h100, 160), "partitions WHERE name = 'large'");
    insert('availability', span(2, 2, 320), "partitions WHERE name = 'gpu'");
    insert('type_availability', span(h100, h100, 160), "gpu_types WHERE site_names = 'h100'");
    insert('type_availability', span(2, 2, 224), "gpu_types WHERE site_names = 'a100'");
  }
  return sql(file, `BEGIN; ${statements.join(';\n')}; COMMIT`);
}

/** A user of that cluster, with all of the above in their history. */
export async function busySite(env = {}) {
  const mock = busyMock();
  const file = `${mock.dir}/history.db`;
  const me = user({ MOCK_DIR: mock.dir, CLUSTER_NAME: 'Busy', CLUSTER_STATUS_HISTORY_DB: file, ...env });
  await me.text(['record', '--once']);
  await measure(file, mock.jobs);
  await watchForTwoWeeks(file);
  return { ...me, ...mock, file };
}
