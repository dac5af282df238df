// Mock folders of PBS and LSF, and the settings about schedulers.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { checkAgainstCapture, otherCaptures } from '../support/captures.mjs';
import { folder, pick, read, user, write } from '../support/cli.mjs';

const BUSY_LSF = `${otherCaptures}/lsf-10.1-assembled-busy`;
const WAITING_PBS = `${otherCaptures}/openpbs-23.06-waiting`;

function copyOf(capture, changes) {
  const dir = folder();
  fs.cpSync(capture, dir, { recursive: true });
  for (const [name, text] of Object.entries(changes)) write(`${dir}/${name}`, text);
  return dir;
}

it('reads each capture by its file names, whatever SCHEDULER says, and with CRLF too', async () => {
  const me = user({ CLUSTER_STATUS_SCHEDULER: 'slurm' });
  for (const capture of fs.readdirSync(otherCaptures)) {
    const dir = `${otherCaptures}/${capture}`;
    const withCrlf = folder(
      Object.fromEntries(fs.readdirSync(dir).map((name) => [name, read(`${dir}/${name}`).replaceAll('\n', '\r\n')])),
    );
    for (const MOCK_DIR of [dir, withCrlf]) checkAgainstCapture(await me.json([], { MOCK_DIR }), capture);
  }
});

it('gives start estimates on our clock, and the ends that a capture recorded', async () => {
  const document = await user({ MOCK_DIR: WAITING_PBS }).json();
  const waits = document.my_waiting_jobs.map((job) => job.start_estimate && job.start_estimate - document.epoch);
  assert.deepEqual(waits, [1798202850 - 1798199261, null, null, null, 1798210020 - 1798199261, null, null]);
  const ended = (await user({ MOCK_DIR: `${otherCaptures}/lsf-10.1-assembled-states-access` }).json()).my_ended_jobs;
  assert.deepEqual(
    ended.map((job) => job.end),
    [1798195500, 1798195200, 1798194600],
  );
});

it('names the command whose text it cannot read', async () => {
  for (const [capture, file, command] of [
    [WAITING_PBS, 'pbs_nodes', 'pbsnodes -av'],
    [WAITING_PBS, 'pbs_queues', 'qstat -Qf -w'],
    [WAITING_PBS, 'pbs_jobs', 'qstat -f -w'],
    [WAITING_PBS, 'pbs_queue', 'qstat -w -t'],
    [BUSY_LSF, 'lsf_hosts', 'bhosts -w -X'],
    [BUSY_LSF, 'lsf_gpus', 'bhosts -gpu -w'],
    [BUSY_LSF, 'lsf_queues', 'bqueues -l'],
    [BUSY_LSF, 'lsf_jobs', 'bjobs -a -json'],
  ]) {
    const document = await user({ MOCK_DIR: copyOf(capture, { [file]: '{\n  "nodes": {}\n}\n' }) }).json();
    assert.ok(document.error.endsWith(`${file} cannot be read as the output of ${command}`), document.error);
  }
});

it('shows the nodes of a mock that has nothing else, and says what it lacks', async () => {
  const document = await user({ MOCK_DIR: folder({ pbs_nodes: read(`${WAITING_PBS}/pbs_nodes`) }) }).json();
  assert.deepEqual(pick(document, 'error', 'gpu_used', 'gpu_total'), ['', 6, 20]);
  assert.match(document.warnings.join('\n'), /The queues are not known/);
});

it("shows LSF's memory, and the slots of a host with no limit on them, as unknown", async () => {
  const hosts = read(`${BUSY_LSF}/lsf_hosts`).replace(/^(a1 +ok +-) +32/m, '$1 -');
  const me = user({ MOCK_DIR: copyOf(BUSY_LSF, { lsf_hosts: hosts }), SHOW_NODES: '1' });
  const [partition] = (await me.json()).partitions;
  assert.deepEqual(pick(partition, 'mem_allocatable', 'mem_unallocated'), [null, null]);
  assert.deepEqual(
    partition.node_list.map((node) => pick(node, 'name', 'cpu_unallocated', 'mem_unallocated', 'gpu_available')),
    [
      ['a1', null, null, 2],
      ['a2', 0, null, 0],
    ],
  );
  const table = await me.text(['--plain', '--by', 'node']);
  assert.match(table, /^a1 .* 2\/4 +\? +\? +ok/m);
  assert.match(table, /^v1 .* 14\/16 +\? +ok/m);
});

it("lists the user's own cards in who, and says so, where the others' jobs were not read", async () => {
  const me = user({ MOCK_DIR: BUSY_LSF });
  const who = await me.json(['who', 'a100', '--json']);
  assert.equal(who.others_hidden, true);
  assert.deepEqual(pick(who.types[0], 'gpus', 'total', 'waiting_gpus'), [5, 8, null]);
  assert.deepEqual(
    who.users.map((holder) => pick(holder, 'user', 'gpus')),
    [['alice', 2]],
  );
  assert.match(await me.text(['who']), /Other users' jobs could not be read, so only your own are listed/);
});

it('says what works only on Slurm', async () => {
  const me = user({ MOCK_DIR: WAITING_PBS });
  assert.match(await me.text(['jobs', '86']), /only on Slurm/);
  assert.match(await me.text(['fit', '1', '--verify']), /Not verified: --verify works only on Slurm/);
  assert.match((await me.json([], { JOB_GPU_USAGE: '1' })).warnings[0], /JOB_GPU_USAGE works only on Slurm/);
  const wrong = await me.json([], { CLUSTER_STATUS_SCHEDULER: 'torque' });
  assert.match(wrong.warnings[0], /SCHEDULER.*one of auto, slurm, pbs, lsf/);
});

it("gives an LSF task's actions in the menu an id that no shell expands", async () => {
  const menu = await user({ MOCK_DIR: BUSY_LSF }).text(['--swiftbar']);
  assert.match(menu, /param2="?103_1\b/);
  assert.doesNotMatch(menu, /param\d="?103\[/);
});
