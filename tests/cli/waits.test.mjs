// `waits` on saved files and on a history, and `who` with a source of measurements.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { folder, lines, node, pick, read, user } from '../support/cli.mjs';
import { detail, now } from '../support/past.mjs';
import { prometheus } from '../support/servers.mjs';

const HEADING = 'JobID|User|Partition|Submit|Start|End|Timelimit|ReqTRES|State';
const iso = (time) => new Date(time * 1000).toISOString().slice(0, 19);

/** Each hour a job of one card waits a minute, and one of eight waits 10 minutes or, every 4th time, 50. */
function pastJobs(end) {
  return Array.from({ length: 200 }, (_, i) => {
    const [gpus, submit] = [i % 2 ? 8 : 1, end - (202 - i) * 1800];
    const start = submit + (gpus === 1 ? 60 : [3000, 600, 600, 600][(i >> 1) % 4]);
    return { id: 100 + i, user: `user${gpus}`, gpus, submit, start, end: start + 600 };
  });
}
const rows = pastJobs(1767225600).map(
  (job) =>
    `${job.id}|${job.user}|gpu|${[job.submit, job.start, job.end].map(iso).join('|')}|02:00:00|cpu=1,gres/gpu=${job.gpus}|COMPLETED`,
);
const saved = [HEADING, ...rows, ''].join('\n');
const usual = (json) => json.waits.map((row) => pick(row, 'max_gpus', 'jobs', 'half_within_s', 'most_within_s'));
const expected = [
  [1, 100, 60, 60],
  [8, 100, 600, 3000],
];

it('reads a saved file however it was saved', async () => {
  const forms = {
    plain: saved,
    windows: `\ufeff${saved.replaceAll('\n', '\r\n')}`,
    utf16: Buffer.from(`\ufeff${saved}`, 'utf16le'),
    trailingBars: saved.replaceAll('\n', '|\n'),
    quotedCommas: lines(saved)
      .map((line) => `"${line.replaceAll('|', '","')}"`)
      .join('\n'),
    underAPrompt: `$ sacct -P -o JobID,User\n\n${saved}\n\n`,
    joined: [HEADING, ...rows.slice(90), HEADING, ...rows.slice(0, 90)].join('\n'),
    withSteps: saved.replace(/^(\d+)\|.*\n/gm, (line, id) => line + line.replace(id, `${id}.batch`)),
  };
  const me = user({}, { ...forms, headless: rows.join('\n') });
  assert.deepEqual(usual(await me.json(['waits', '--json', '--log', 'headless', '--columns', HEADING])), expected);
  for (const name of Object.keys(forms))
    assert.deepEqual(usual(await me.json(['waits', '--json', '--log', name])), expected, name);
});

it('names what is wrong with a file, and overwrites none', async () => {
  const files = {
    aligned: 'JobID        Partition\n------------ ----------\n',
    lacking: saved.replace('Submit', 'Other'),
    cut: saved.slice(0, -30),
    dates: saved.replace(/2025-12-(\d\d)T/, '12/$1/2025 '),
    good: saved,
  };
  const me = user({}, files);
  for (const [args, said] of [
    [['aligned'], /aligned:1: there is no column Submit.*Save one with: sacct/],
    [['lacking'], /lacking:1: there is no column Submit/],
    [['cut'], /cut:201: it has \d cells and the heading 9/],
    [['dates'], /dates:2: "12\/\d\d\/2025 [\d:]+" is no time/],
    [['absent'], /cannot read absent/],
    [['good', '--forecasts', './good'], /would overwrite/],
  ]) {
    const { status, stderr } = await me.run(['waits', '--log', ...args]);
    assert.deepEqual([status, said.test(stderr)], [2, true], stderr);
  }
  assert.equal(read(`${me.home}/good`), saved);
});

it('writes a forecast for each job, blank until ten have come before it', async () => {
  const me = user({}, { saved });
  await me.text(['waits', '--log', 'saved', '--forecasts', 'out.csv']);
  const csv = lines(read(`${me.home}/out.csv`));
  assert.deepEqual(
    [csv.length, csv[0], csv[10], ...csv.slice(-2)],
    [201, 'job_id,median_seconds,bound90_seconds', '109,,', '298,60,60', '299,600,3000'],
  );
});

it('adds the usual wait to fit and to a waiting job, once there is a history', async () => {
  const t = now();
  const record = (cells) => `${cells.join('\x1f')}`;
  const joblog = pastJobs(t).map((job) =>
    record([
      job.id,
      job.id,
      'COMPLETED',
      'gpu',
      job.user,
      '',
      '',
      '',
      job.submit,
      job.start,
      job.end,
      '10:00',
      '02:00:00',
      'n1',
      '0:0',
      `gres/gpu=${job.gpus}`,
      '',
      '',
      '',
      'work\n',
    ]),
  );
  const own = (id, reason) =>
    record([
      id,
      id,
      'PENDING',
      1,
      1,
      'gres/gpu=8',
      '',
      '',
      '',
      'gpu',
      'alice',
      '',
      '',
      '',
      '0:00',
      '2:00:00',
      '',
      1,
      t - 120,
      '',
      '',
      reason,
      '',
      0,
      '',
      '',
      '',
      'mine\x1e',
    ]);
  const dir = folder({
    scontrol: node('n1', 'Gres=gpu:a100:8 GresUsed=gpu:a100:1 CPUAlloc=1 State=MIXED'),
    squeue: `gpu|RUNNING|bob|1|${t - 900}|${t - 840}|lab|normal||1|2:00:00||n1|${t + 6360}|1|1|cpu=1,gres/gpu=1||||None\n`,
    myjobs: own(7, 'Resources') + own(8, 'QOSMaxGRESPerUser'),
    joblog: joblog.join(''),
  });
  const me = user({ MOCK_DIR: dir });
  const fit = async (...flags) => (await me.run(['fit', '8', '-t', '2:00:00', ...flags])).stdout;
  assert.doesNotMatch(await fit(), /history/);
  assert.match((await me.run(['waits'])).stderr, /cluster-status record --since 28d/);

  await me.text(['record', '--once']);
  assert.match(await fit(), /gpu +jobs like this started within 50m, 9 times in 10/);
  assert.doesNotMatch(await fit('--dependency=afterok:1'), /history/);
  const { my_waiting_jobs: waiting } = await me.json(['jobs', '--json']);
  assert.deepEqual(
    waiting.map((job) => job.usual_wait_s),
    [3000, null],
  );
  assert.match(await me.text(['jobs', '7']), /within 50m, 9 times in 10; this one has waited 2m/);
});

it('counts held cards as idle only where they were measured', async () => {
  const job = (id, name, cards) =>
    `JobId=${id} JobName=x UserId=${name}(1) JobState=RUNNING Partition=gpu NodeList=n1 NumNodes=1 TRES=gres/gpu=2 Nodes=n1 GRES=gpu:a100:2(IDX:${cards}) MinCPUsNode=1\n`;
  const dir = folder({
    scontrol: node('n1', 'GresUsed=gpu:a100:4'),
    jobdetail: job(1, 'bob', '0-1') + job(2, 'carol', '2-3'),
    gpu: 'n1, 0, A100, 1, 81920, 0\nn1, 1, A100, 1, 81920, 90\nn1, 2, A100, 1, 81920, [N/A]\n',
  });
  const idle = async (env) =>
    (await user({ MOCK_DIR: dir, ...env }).json(['who', '--json'])).users.map((row) =>
      pick(row, 'user', 'gpus', 'idle_gpus'),
    );
  assert.deepEqual(await idle({ GPU_DETAIL: '1' }), [
    ['bob', 2, 1],
    ['carol', 2, null],
  ]);
  assert.deepEqual(await idle({}), [
    ['bob', 2, null],
    ['carol', 2, null],
  ]);
});

it("takes idle cards from the site's Prometheus, by their mean and not their last sample", async (t) => {
  const series = (card, levelAt) =>
    Array.from({ length: 60 }, (_, i) => (59 - i) * 10)
      .map((age) => `DCGM_FI_DEV_GPU_UTIL{Hostname="n1",gpu="${card}"} ${levelAt(age)} ${now() - age}\n`)
      .join('');
  const past = series(0, () => 0) + series(1, (age) => (age < 60 ? 0 : 90));
  const jobs = ['bob', 'carol', 'dave'].map((name, card) =>
    detail({ id: card + 1, user: name, submit: now() - 3600, cards: `${card}`, more: 'TresPerNode=gres:gpu:1' }),
  );
  const me = user({
    MOCK_DIR: folder({ scontrol: node('n1', 'GresUsed=gpu:a100:3'), jobdetail: jobs.join('') }),
    CLUSTER_STATUS_PROMETHEUS_URL: await prometheus(t, { past }),
  });
  const { users } = await me.json(['who', '--json']);
  assert.deepEqual(Object.fromEntries(users.map((row) => [row.user, row.idle_gpus])), { bob: 1, carol: 0, dave: null });
});
