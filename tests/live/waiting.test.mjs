// `who`, the place in line and the suggested changes on the campus, against what Slurm shows and does.
// WAITING_JOBS and QUEUE_SEED choose how many jobs and which.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { lines, pick, random, succeed, until } from '../support/cli.mjs';
import { hasPlan, Judge, question } from '../support/fit_judge.mjs';
import { withLab } from '../support/lab.mjs';
import { campus } from '../support/sites.mjs';

const seed = Number(process.env.QUEUE_SEED ?? 1);
const wanted = Number(process.env.WAITING_JOBS ?? 4);
const site = campus();
const HOUR = 3600;

withLab('waiting on the campus', site.options, (lab) => {
  const judge = new Judge(lab, site);
  const dice = random(seed);
  const ask = async (user, ...words) => JSON.parse(await succeed(judge.run(user, words)));
  const table = async (command, names) =>
    lines(await lab.admin(command)).map((line) =>
      Object.fromEntries(line.split('|').map((cell, i) => [names[i], cell])),
    );

  /** Each task on a line of its own, in the order in which Slurm tries them. */
  const tasks = () =>
    table(
      'squeue -a -r -h -t PD,R --sort=-p,i -O ArrayJobID:\\|,UserName:\\|,Account:\\|,State:\\|,Partition:\\|,NodeList:\\|,Reason:\\|,SchedNodes:\\|,tres-alloc:\\|,tres-per-node:\\|,tres-per-job:\\|,tres-per-task:',
      [
        'id',
        'user',
        'account',
        'state',
        'partition',
        'nodes',
        'reason',
        'planned',
        'tres',
        'perNode',
        'perJob',
        'perTask',
      ],
    );
  const gpusOf = (task) => Number(task.tres.match(/gres\/gpu=(\d+)/)?.[1] ?? 0);
  const typeOf = (task) => `${task.perNode} ${task.perJob} ${task.perTask}`.match(/gpu:([a-z][^: ]+)/)?.[1];

  /** Submits random jobs until one waits for room. */
  async function waitingJob() {
    for (;;) {
      const { user, flags } = question(dice, site);
      const larger = flags.map((flag) => flag.replace(/^(--gres=gpu.*:)[12]$/, `$1${dice.one(3, 4, 4)}`));
      const before = await judge.settle();
      if ((await judge.ask({ user, flags: larger })).fits) continue;
      const sent = await judge.submit(user, larger);
      if (sent.status !== 0) continue;
      const id = sent.stdout.trim();
      const job = (await judge.settle()).find((other) => other.id === id);
      if (job.state === 'PENDING') return { ...job, flags: larger, before };
      await lab.admin(`scancel ${id}`);
    }
  }

  it('counts the cards of each user and account as squeue lists them', async () => {
    for (let count = 0; count < 10; count++) {
      const { user, flags } = question(dice, site);
      await judge.submit(user, ['-J', 'extra', ...flags]);
    }
    await judge.settle();
    const [answer, h100, listed] = [await ask('alice', 'who'), await ask('alice', 'who', 'h100'), await tasks()];
    const tally = (rows, key) => {
      const sums = {};
      for (const task of rows.filter(gpusOf)) (sums[task[key]] ??= [0, 0])[+(task.state === 'PENDING')] += gpusOf(task);
      return sums;
    };
    const told = (rows, key) => Object.fromEntries(rows.map((row) => [row[key], pick(row, 'gpus', 'waiting_gpus')]));
    assert.deepEqual(told(answer.users, 'user'), tally(listed, 'user'));
    assert.deepEqual(told(answer.accounts, 'account'), tally(listed, 'account'));

    const isOnH100 = (task) =>
      task.state === 'RUNNING'
        ? /^(gpu-h|garcia)/.test(task.nodes)
        : /h100|garcia|scavenger/.test(task.partition) && /h100/.test(typeOf(task) ?? 'h100');
    assert.deepEqual(told(h100.users, 'user'), tally(listed.filter(isOnH100), 'user'));
    const scavenged = listed.filter((task) => task.state === 'RUNNING' && task.partition === 'scavenger');
    assert.deepEqual(
      Object.fromEntries(
        answer.users.filter((row) => row.preemptible_gpus).map((row) => [row.user, [row.preemptible_gpus, 0]]),
      ),
      tally(scavenged, 'user'),
    );
    await lab.admin('scancel -n extra');
  });

  it('gives each waiting job the place that it has in squeue', async () => {
    const nodes = await table(`sinfo -a -N -h -o '%N|%R|%G'`, ['name', 'partition', 'gres']);
    const tierOf = (partition) => ({ scavenger: 1, debug: 20, chen: 100, garcia: 100 })[partition] ?? 10;
    const nodesOf = (task, partition) =>
      nodes
        .filter(
          (node) => node.partition === partition && (!gpusOf(task) || node.gres.includes(`gpu:${typeOf(task) ?? ''}`)),
        )
        .map((node) => node.name);
    const competes = (task) =>
      task.state === 'PENDING' &&
      (task.planned !== '(null)' || /^(Resources|Priority|None|Nodes req)/.test(task.reason));

    const places = [];
    await judge.settle();
    const listed = (await tasks()).filter(competes);
    for (const job of listed.filter((task, i) => !task.partition.includes(',') && i % 6 === seed % 6)) {
      const { ahead } = await ask(job.user, 'jobs', job.id);
      const line = (await tasks()).filter(competes);
      const own = line.findIndex((task) => task.id === job.id);
      const isAhead = (task, i) =>
        task.partition
          .split(',')
          .some(
            (partition) =>
              (tierOf(partition) - tierOf(job.partition) || own - i) > 0 &&
              nodesOf(task, partition).some((node) => nodesOf(job, job.partition).includes(node)),
          );
      places.push([ahead, line.filter(isAhead).length]);
    }
    assert.deepEqual(
      places.map(([told]) => told),
      places.map(([, counted]) => counted),
    );
    assert.ok(new Set(places.map(([told]) => told)).size >= 4, 'the places must differ');
  });

  it('suggests changes that Slurm accepts, and that start the job when it says', async (t) => {
    const results = [];
    let hopeless = 0;
    while (results.length < wanted) {
      const job = await waitingJob();
      const { changes } = await ask(job.user, 'jobs', job.id);
      if (!changes?.length) {
        hopeless++;
        await lab.admin(`scancel ${job.id}`);
        continue;
      }
      const change = changes[results.length % changes.length];
      await lab.sh(job.user, change.command);
      // The first pass after a move may still go by the old partition's defaults.
      const runs = ({ jobs }) => jobs.some(({ id, state }) => id === job.id && state === 'RUNNING');
      await judge.lookUntil(change.starts_now ? 15 : 5, runs);
      const fate = await judge.fateOf(job.id, job.before);
      const isRight = change.starts_now
        ? fate.started
        : fate.started || (hasPlan(fate.job) && fate.job.start <= change.start_estimate + HOUR);
      results.push({ isRight, change });
      if (!isRight) t.diagnostic(JSON.stringify({ change, fate, flags: job.flags, planned: job.start }));
    }
    const share = (now) => {
      const some = results.filter(({ change }) => change.starts_now === now);
      return `${some.filter(({ isRight }) => isRight).length} of ${some.length}`;
    };
    t.diagnostic(
      `seed ${seed}: right were ${share(true)} for now, ${share(false)} for later; ${hopeless} had no change`,
    );
    // As for `fit`, a pass of backfill can fall between our look and the change.
    assert.ok(results.filter(({ isRight }) => !isRight).length <= 1, 'too many changes did not hold');
  });

  it('forecasts from an import, and adds no call to a refresh for any of this', async () => {
    const client = lab.client();
    const none = await client.run(['waits']);
    assert.equal(none.status, 1);
    await client.text(none.stderr.match(/cluster-status (record.*)/)[1].split(' '));
    assert.ok(JSON.parse(await client.text(['waits', '--json'])).waits.some((row) => row.type === 'H100 80G'));
    assert.match(
      (await client.run(['fit', '-p', 'h100', '--gres=gpu:8', '-t', '1-0'])).stdout,
      /From the history:\n +h100 /,
    );

    await lab.submit('alice', '-p h100 --gres=gpu:8 -t 1-0 -J large');
    await judge.settle();
    const dear = async () => pick(await lab.calls(), 'REQUEST_PRIORITY_FACTORS', 'REQUEST_JOB_INFO_SINGLE');
    const before = await dear();
    const { job_rows: rows } = await client.fresh();
    assert.match(rows.rows.find((row) => row.name === 'large').text, /^\d+(st|nd|rd|th) in line for H100 80G, about /);
    assert.deepEqual(await dear(), before);
    const page = await client.text(['jobs', 'large']);
    assert.match(
      page,
      /Ahead of it[^]*elena +1 job +4 GPUs[^]*fair-share +\d+[^]*Your fair-share in physics[^]*runs until[^]*From the history/,
    );
  });

  it('says so where the site hides other users, and shows nothing of theirs as 0', async () => {
    await lab.reconfigure((text) => `${text}PrivateData=jobs\n`);
    // Until a node has reported to the new controller, Slurm's count of its cards in use is too low.
    await until(
      'the nodes',
      async () => !/GresUsed=gpu:[^:]*h100[^:]*:\d+,/.test(await lab.admin('scontrol -d show node')),
    );
    const [who, job] = [await ask('alice', 'who'), await ask('alice', 'jobs', 'large')];
    assert.deepEqual([who.others_hidden, who.users.map((row) => row.user), job.ahead], [true, ['alice'], null]);
    const h100 = who.types.find((type) => type.label === 'H100 80G');
    const used = (await tasks())
      .filter((task) => /^(gpu-h|garcia)/.test(task.nodes))
      .reduce((sum, task) => sum + gpusOf(task), 0);
    assert.deepEqual(pick(h100, 'gpus', 'waiting_gpus', 'preemptible_gpus'), [used, null, null]);
    assert.match(await lab.client().text(['who']), /hides other users/);
  });
});
