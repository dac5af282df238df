// What Slurm itself does to jobs, as it reaches the user.
import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { pick, sleep, until } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';

const switches = {
  LAB_MEMORY: 1,
  LAB_NODES: 'n1 -\nn2 -',
  LAB_PARTITIONS: `PartitionName=main Nodes=n1 Default=YES PreemptMode=OFF
PartitionName=again Nodes=n2 PreemptMode=REQUEUE
PartitionName=once Nodes=n2 PreemptMode=CANCEL
PartitionName=owner Nodes=n2 PriorityTier=2 PreemptMode=OFF`,
};
const extra = 'PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE';

withLab('mishaps', { accounting: true, cgroups: true, extra, switches }, (lab) => {
  let client;
  let short;
  const noticeOf = (event, id) =>
    until(
      `${event} of ${id}`,
      async () => {
        await client.json();
        await sleep(400);
        return client.notices().find((notice) => notice.event === event && notice.job_id === id);
      },
      150,
    );

  // It needs a minute to come near its limit, in which the other tests run.
  before(async () => {
    client = lab.listener('NOTIFY_ERROR_LINES=1');
    await client.json();
    short = await lab.running('alice', '-t 2');
  });

  it('tells of memory that ran out, and suggests twice as much', async () => {
    const id = await lab.submit('alice', '--mem=50M -J hog', 'head -c 400M /dev/zero | tail');
    assert.match((await noticeOf('out_of_memory', id)).error_line, /oom.kill event/);
    const { rerun } = JSON.parse(await client.text(['jobs', id, '--json']));
    const again = (await lab.sh('alice', rerun)).match(/\d+/)[0];
    assert.equal(await lab.admin(`squeue -h -t all -j ${again} -o '%m %j'`), '100M hog');
  });

  it('tells of preemption, whether it requeues or ends the job', async () => {
    const ids = [await lab.running('alice', '-p again --requeue -c 4'), await lab.running('alice', '-p once -c 4')];
    for (const id of ids) await noticeOf('started', id);
    await lab.running('bob', '-p owner -c 8');
    for (const id of ids) await noticeOf('preempted', id);
    const job = JSON.parse(await client.text(['jobs', ids[0], '--json', '--refresh']));
    assert.deepEqual([job.state, job.earlier_runs.map((run) => run.state)], ['PENDING', ['PREEMPTED']]);
  });

  it('tells once of each job in a chain that will never start', async () => {
    const first = await lab.submit('alice', '', 'exit 1');
    const second = await lab.submit('alice', `-d afterok:${first}`);
    const third = await lab.submit('alice', `-d afterany:${second}`);
    const either = await lab.submit('alice', `-d 'afterany:${second}?afterany:${short}'`);
    for (const id of [second, third]) await noticeOf('never_starts', id);
    const { my_waiting_jobs: waiting } = await client.fresh();
    assert.deepEqual(
      [second, third, either].map((id) => waiting.find((job) => job.id === id).never_starts),
      [true, true, false],
    );
    assert.equal(client.events().filter((event) => event.startsWith('never_starts')).length, 2);
  });

  it('tells of a time limit that is near', async () => {
    assert.match((await noticeOf('near_limit', short)).body, /^(1m|\d\ds) left/);
    assert.deepEqual(
      pick(
        (await client.fresh()).my_jobs.find((job) => job.id === short),
        'state',
        'limit_s',
      ),
      ['RUNNING', 120],
    );
  });
});
