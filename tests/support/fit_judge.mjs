// Asks `fit` about random jobs on a busy site, submits each, and lets Slurm judge.
import { lines, random, sleep } from './cli.mjs';

const COLUMNS = {
  id: '%A',
  state: '%T',
  partition: '%P',
  user: '%u',
  start: '%S',
  planned: '%Y',
  reason: '%r',
  priority: '%Q',
  limit: '%l',
  nodes: '%N',
  gres: '%b',
};
const HOUR = 3600;

const runningIds = (jobs) => jobs.filter((job) => job.state === 'RUNNING').map((job) => job.id);
const isEnding = (jobs) => jobs.some((job) => job.state === 'COMPLETING');
export const hasPlan = (job) => job.state === 'PENDING' && job.planned !== '(null)' && /^\d+$/.test(job.start);

export function question({ one, chance }, site) {
  const partition = one(...site.partitions.flatMap((entry) => Array(entry.weight).fill(entry)));
  const flags = ['-p', partition.name, '-t', `${60 * one(...partition.hours)}`, ...partition.flags];
  if (partition.withoutGpus) {
    flags.push(`-c${one(1, 8, 16, 24)}`);
  } else {
    const type =
      partition.types.length && (partition.name === 'mig' || chance(50)) ? `${one(...partition.types)}:` : '';
    const count = one(1, 1, 1, 1, 2, 2, 3, 4);
    const unusual = [
      [`--gpus=${type}${count}`],
      [`--gpus-per-node=${type}1`, '-N2'],
      [`--gpus-per-task=${type}1`, `-n${count}`],
    ];
    flags.push(...(chance(67) ? [`--gres=gpu:${type}${count}`] : one(...unusual)));
    if (chance(55)) flags.push(one('-c4', '-c7', '-c16', '-c30', '--cpus-per-gpu=6'));
  }
  if (chance(45)) flags.push(one('--mem=32G', '--mem=100G', '--mem=240G', '--mem-per-cpu=12G'));
  return { user: one(...partition.users), flags };
}

export class Judge {
  constructor(lab, site) {
    this.lab = lab;
    this.site = site;
    this.clients = {};
  }

  /** The number of backfill passes so far, and the queue. */
  async look() {
    const format = Object.values(COLUMNS).join('|');
    const text = await this.lab.admin(
      `sdiag | grep 'Total cycles' | tail -n 1; SLURM_TIME_FORMAT=%s squeue -a -h -o '${format}'`,
    );
    const [cycles, ...rows] = lines(text);
    const jobOf = (row) => Object.fromEntries(row.split('|').map((cell, i) => [Object.keys(COLUMNS)[i], cell]));
    return { passes: Number(cycles.split(' ').at(-1)), jobs: rows.map(jobOf) };
  }

  /** The first look that is as wanted, or the last one within that time. */
  async lookUntil(seconds, isWanted) {
    const end = Date.now() + seconds * 1000;
    for (;;) {
      const look = await this.look();
      if (isWanted(look) || Date.now() > end) return look;
      await sleep(150);
    }
  }

  /** The queue, once nothing is ending and backfill has planned again. It makes no pass while nothing changes. */
  async settle() {
    const first = await this.lookUntil(10, ({ jobs }) => !isEnding(jobs));
    return (await this.lookUntil(2.5, ({ passes }) => passes > first.passes)).jobs;
  }

  submit = (user, flags) =>
    this.lab.run(user, ['sbatch', '--parsable', '-o', '/dev/null', ...flags, '--wrap=exec sleep 1000000']);

  /** On the login node, as that user. */
  run(user, words) {
    this.clients[user] ??= this.lab.client('LOCAL=1', user);
    return this.clients[user].run([...words, '--json', '--refresh']);
  }

  async ask({ user, flags }) {
    const result = await this.run(user, ['fit', ...flags]);
    if (result.status > 1) throw new Error(`fit ${flags.join(' ')}: ${result.stderr}`);
    return JSON.parse(result.stdout);
  }

  /** What Slurm does with the job. It starts if it runs after a whole pass, or once those that it preempts are gone. */
  async outcomeOf(user, flags, before) {
    const sent = await this.submit(user, flags);
    if (sent.status !== 0) return { started: false, refusal: sent.stderr };
    return this.fateOf(sent.stdout.trim(), before);
  }

  /** The same for a job that has just been submitted or changed. It is cancelled afterwards. */
  async fateOf(id, before) {
    const runs = ({ jobs }) => runningIds(jobs).includes(id);
    const evicted = ({ jobs }) => runningIds(before).filter((other) => !runningIds(jobs).includes(other));

    const first = await this.look();
    let last = await this.lookUntil(6, (look) => runs(look) || look.passes > first.passes);
    // Where backfill has passed it over, the main scheduler's next full pass may still start it.
    if (!runs(last) && !hasPlan(last.jobs.find((job) => job.id === id))) last = await this.lookUntil(1.5, runs);
    if (evicted(last).length) last = await this.lookUntil(8, runs);
    await this.lab.admin(`scancel ${id}`);
    for (const other of evicted(last)) {
      // A requeued job would sit out two minutes.
      await this.lookUntil(10, ({ jobs }) => !isEnding(jobs));
      await this.lab.run('root', ['scontrol', 'update', `JobId=${other}`, 'StartTime=now']);
    }
    return { started: runs(last), preempted: evicted(last).length, job: last.jobs.find((job) => job.id === id) };
  }

  /** One job ends and is submitted anew, and someone asks for four cards. */
  async churn({ one }, jobs) {
    const placeOf = (job) => this.site.partitions.find(({ name }) => name === job.partition);
    const victim = one(...jobs.filter((job) => job.state === 'RUNNING' && job.partition !== 'mig'));
    const place = placeOf(victim);
    await this.lab.admin(`scancel ${victim.id}`);
    for (const [user, count] of [
      [victim.user, 1],
      [one(...place.users), 4],
    ]) {
      const size = place.withoutGpus ? `-c${12 * count}` : `--gres=gpu:${count}`;
      await this.submit(user, ['-p', place.name, '-t', `${60 * one(...place.hours)}`, size, ...place.flags]);
    }
    await this.settle();
  }
}

function score(tally, asked, answer, outcome, queue) {
  const entry = { ...asked, answer, outcome, queue };
  tally.asked++;
  tally.yeses += answer.fits;
  tally.started += outcome.started;
  tally.byPreempting += outcome.started && outcome.preempted > 0;
  if (answer.fits && !outcome.started) tally.falseYeses.push(entry);
  if (!answer.fits && outcome.started) tally.missed.push(entry);
  if (answer.fits || !outcome.job || !hasPlan(outcome.job)) return;

  tally.planned++;
  const estimate = answer.rejected[0].start_estimate;
  if (estimate === null || Math.abs(estimate - outcome.job.start) > HOUR) tally.offEstimates.push(entry);
}

/** `planned` counts the jobs that waited and that backfill then gave a plan. */
export async function judgeFit(lab, site, seed, count) {
  const judge = new Judge(lab, site);
  const [questions, changes] = [random(seed), random(seed + 1000)];
  const tally = {
    asked: 0,
    yeses: 0,
    started: 0,
    byPreempting: 0,
    planned: 0,
    falseYeses: [],
    missed: [],
    offEstimates: [],
  };
  await site.fill(lab);
  let queue = await judge.settle();
  for (let number = 0; number < count; number++) {
    if (number % 8 === 7) await judge.churn(changes, queue);
    queue = await judge.settle();
    const asked = question(questions, site);
    const answer = await judge.ask(asked);
    const flags = answer.fits ? answer.options[0].sbatch_args : asked.flags;
    score(tally, asked, answer, await judge.outcomeOf(asked.user, flags, queue), queue);
  }
  return tally;
}
