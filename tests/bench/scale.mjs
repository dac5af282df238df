// The benchmark's parts on a whole site of users, on huge sweeps, and on doing nothing.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { binary, launch, lines, quietly, read, sleep, until, user } from '../support/cli.mjs';
import { NOW, sweepMock } from '../support/sweeps.mjs';
import { inTerminal } from '../support/tmux.mjs';
import { callRates, here, inLab, me, megabytes, ms, race, report, usageOf } from './measure.mjs';
import { times } from './mocks.mjs';

const NODES_AND_JOBS = /^REQUEST_(NODE|JOB|JOB_USER)_INFO$/;

/** The controller's calls while each of the clients has a card that polls every 15 s. */
async function ratesWithCards(lab, count, config) {
  const timers = [];
  const documents = [];
  const began = Date.now();
  // Signing in is dear, so they come over a minute.
  for (let i = 0; i < count; i++) {
    const client = lab.client(config);
    const poll = async () => (documents[i] = await client.json(['--brief']));
    poll();
    timers.push(setInterval(poll, 15000));
    await sleep(began + ((i + 1) * 60000) / count - Date.now());
  }
  await sleep(22000);
  const rates = await callRates(lab);
  timers.forEach(clearInterval);
  await sleep(5000);
  const isSound = (one) => !one.error && !one.stale && one.gpu_used === 2 && one.my_jobs.length === 1;
  assert.equal(documents.filter(isSound).length, count);
  return rates;
}

async function siteRates(count, { published = false } = {}) {
  let rates;
  await inLab({ accounting: true }, async (lab) => {
    await lab.running('alice', '--gres=gpu:2');
    const dir = `${lab.home('bob')}/snapshot`;
    fs.chmodSync(lab.home('bob'), 0o755);
    const publisher = published && lab.run('bob', [lab.binary, 'publish', dir]);
    if (published) await until('the snapshot', () => /Published/.test(publisher.output.stderr));
    rates = await ratesWithCards(lab, count, published ? `SNAPSHOT_DIR=${dir}` : '');
    if (published) publisher.child.kill();
  });
  return rates;
}

const endedAt = (i, count) => NOW - 80000 + Math.floor((i * 79000) / count);
const endingOf = (i) => (i % 50 === 7 ? 'FAILED' : 'COMPLETED');

/** For each, its size, its mock of any size, and how many jobs a document counts. */
const SWEEPS = {
  'waiting jobs': [
    50000,
    (count) => sweepMock({ waiting: times(count, (i) => ({ id: `${1000 + i}`, name: `run-${i}` })) }),
    (document) => document.my_waiting_jobs_total,
  ],
  'ended tasks of an array': [
    100000,
    (count) =>
      sweepMock({ ended: times(count, (i) => ({ id: `7_${i}`, state: endingOf(i), end: endedAt(i, count) })) }),
    ({ my_ended_jobs: [array] }) => array?.counts.COMPLETED + array?.counts.FAILED,
  ],
  'ended jobs': [
    100000,
    (count) =>
      sweepMock({
        ended: times(count, (i) => ({
          id: `${1000 + i}`,
          name: `run-${i}`,
          state: endingOf(i),
          end: endedAt(i, count),
        })),
      }),
    (document) => document.my_ended_jobs_total,
  ],
};

/** A user whose Slurm commands print a mock's files, so that a refresh goes its whole way through the cache. */
const replaying = (dir) =>
  user(
    { CLUSTER_STATUS_LOCAL: '1', CLUSTER_STATUS_SCHEDULER: 'slurm' },
    {
      'bin/scontrol': `#!/bin/sh
case "$*" in
  *node*) echo read >>"$HOME/reads"; cat ${dir}/scontrol ;;
  *config*) echo 'AccountingStorageType = accounting_storage/slurmdbd' ;;
esac`,
      'bin/squeue': `#!/bin/sh
case "$*" in
  --version) echo 'slurm 22.05.8' ;;
  *' -u '*) cat ${dir}/myjobs ;;
  *) cat ${dir}/squeue ;;
esac`,
      'bin/sacct': `#!/bin/sh\n[ "$1" = --helpformat ] || cat ${dir}/sacct`,
      'bin/sacctmgr': '#!/bin/sh',
      'bin/sshare': '#!/bin/sh',
    },
  );

/** How often the threads of a process have slept, which each did after it woke. */
const sleepsOf = (pid) =>
  fs
    .readdirSync(`/proc/${pid}/task`)
    .reduce((sum, id) => sum + +(read(`/proc/${pid}/task/${id}/status`).match(/^voluntary\S+\s+(\d+)/m)?.[1] ?? 0), 0);

export const scaleParts = {
  async site() {
    const [one, shared] = await Promise.all([siteRates(1), siteRates(200, { published: true })]);
    const direct = await siteRates(200);
    const reads = [shared, one].map((rates) => rates.of(NODES_AND_JOBS));
    report('200 clients on a snapshot, reads of nodes and jobs a minute', ...reads, '', shared.detail);
    const share = (100 * shared.of(/./)) / direct.of(/./);
    report('the same, all calls against 200 direct clients', share, 5, '%', `${shared.of(/./)}, ${direct.of(/./)}`);
  },

  async sweeps() {
    for (const [name, [count, mock, counted]] of Object.entries(SWEEPS)) {
      const [big, small] = [mock(count), mock(count / 10)];
      const json = await me.text(['--brief'], { MOCK_DIR: big });
      assert.equal(counted(JSON.parse(json)), count);
      const [whole, tenth] = await race(
        [big, small].map((dir) => `env MOCK_DIR=${dir} ${binary} --brief`),
        3,
      );
      report(`--brief with ${count} ${name}`, whole, 0.3, ' s');
      report('the same, memory', await megabytes(['--brief'], { MOCK_DIR: big }), 100, ' MB');
      report('the same, JSON', Buffer.byteLength(json) / 1e6, 1, ' MB');
      report('the same against a tenth', whole / tenth, 12, '×', ms(tenth));

      const { env, json: ask } = replaying(big);
      await until('the whole sweep', async () => counted(await ask(['--brief'])) === count, 120);
      const cached = { ...env, CLUSTER_STATUS_REFRESH_INTERVAL: 3600 };
      const [fromCache] = await race([`${binary} --brief`], 2, here, cached);
      report('the same from the cache', fromCache, 0.3, ' s');
      report('the same from the cache, memory', await megabytes(['--brief'], cached), 100, ' MB');
    }
  },

  async stream() {
    for (const [name, [count, mock, counted]] of Object.entries(SWEEPS)) {
      const owner = replaying(mock(count));
      const stream = owner.run(['--swiftbar-stream', '--follow']);
      const usage = () => ({ ...usageOf(stream.child.pid), reads: lines(read(`${owner.home}/reads`)).length });
      // The first reads fold the sweep, and the stream rests after them.
      await sleep(60000);
      const before = usage();
      await sleep(120000);
      const after = usage();
      stream.child.kill();
      await quietly(stream);
      assert.equal(counted(await owner.json(['--brief'])), count);
      const share = ((after.seconds - before.seconds) / 120) * 100;
      const pace = `${after.reads - before.reads} refreshes in 2 minutes`;
      report(`the stream with ${count} ${name}, of a core`, share, 1, '%', pace);
      report('the same, most memory', after.megabytes, 100, ' MB');
    }
  },

  idle: () =>
    inLab({ accounting: true }, async (lab) => {
      await lab.running('bob', '--gres=gpu:2');
      const ends = [];
      const stream = lab.client().run(['--swiftbar-stream', '--follow']);
      const watch = await inTerminal({ after: (end) => ends.push(end) }, lab.client().commandLine(['--watch']));
      await watch.shows(/GPUs/);
      const shell = (await watch.tmux('display', '-p', '#{pane_pid}')).trim();
      const [watcher] = lines((await launch(['pgrep', '-P', shell])).stdout);
      const pids = { 'the stream': stream.child.pid, '--watch': watcher };

      await sleep(7000);
      const before = Object.values(pids).map(sleepsOf);
      await sleep(120000);
      Object.entries(pids).forEach(([name, pid], i) => {
        report(`${name}, idle, wake-ups a minute with its four refreshes`, (sleepsOf(pid) - before[i]) / 2, 90, '');
      });
      stream.child.kill();
      await Promise.all([stream, ...ends.map((end) => end())]);
    }),
};
