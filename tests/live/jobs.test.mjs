import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { pick, read, sleep, until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';

withLab(
  'my jobs',
  { accounting: true, extra: 'JobAcctGatherType=jobacct_gather/linux\nJobAcctGatherFrequency=1' },
  (lab) => {
    it('tells each start and ending once, with three pollers', async () => {
      await lab.running('alice', '-p cpu -J before');
      const client = lab.listener();
      await client.json();
      let polling = true;
      const pollers = [[], ['--swiftbar'], ['--swiftbar-stream']].map(async (args) => {
        while (polling) await client.text(args).then(() => sleep(300));
      });
      try {
        const good = await lab.running(
          'alice',
          '--gres=gpu:2 --mem=500 -J good',
          `echo first; echo last; ${lab.gate('go')}`,
        );
        const bad = await lab.running('alice', '-J bad', `${lab.gate('go')}; exit 3`);
        const [slow, cancelled] = [await lab.running('alice', '-t 60'), await lab.running('alice', '')];
        const array = await lab.submit('alice', '--array=0-3%2', `${lab.gate('go')}; [ $SLURM_ARRAY_TASK_ID != 2 ]`);
        const started = [good, bad, slow, cancelled].map((id) => `started ${id}`);
        await until('the starts', () => client.events().length === 4);
        lab.open('go');
        await lab.admin(`scancel ${cancelled}; scontrol update job=${slow} EndTime=now+2`);
        await until('the timeout', () => client.events().includes(`timed_out ${slow}`), 150);
        await until('the array', () => client.events().includes(`failed ${array}`));
        await sleep(2500);
        assert.deepEqual(
          client.events(),
          [...started, `completed ${good}`, `failed ${bad}`, `timed_out ${slow}`, `failed ${array}`].sort(),
        );
        assert.equal(client.notices().find((notice) => notice.job_id === array).body, '3 completed, 1 failed');

        const ended = Object.fromEntries((await client.fresh()).my_ended_jobs.map((job) => [job.id, job]));
        assert.deepEqual(
          [good, bad, slow, cancelled].map((id) => ended[id].state),
          ['COMPLETED', 'FAILED', 'TIMEOUT', 'CANCELLED'],
        );
        assert.deepEqual(
          [ended[bad].exit_code, ...pick(ended[good], 'exit_code', 'gpu_count', 'mem_requested')],
          [3, 0, 2, 500],
        );
        assert.ok(
          Math.abs(ended[good].gpu_hours - (2 * ended[good].elapsed_s) / 3600) < 1e-4 && ended[good].mem_peak !== null,
        );
        assert.match(await client.text(['jobs']), new RegExp(`${bad} +bad +failed .*exit 3`));
        assert.match(await client.text(['jobs', good, '-n', '1']), /State +completed[^]*\n\nlast\n$/);
        assert.equal((await client.run(['jobs', '999999'])).status, 1);
      } finally {
        polling = false;
        await Promise.all(pollers);
      }
    });

    it('explains waiting jobs', async () => {
      const failed = await lab.submit('alice', '', 'exit 1');
      const flags = [`-d afterok:${failed}`, '-H', '-t 3-0', '--begin=now+1hour'];
      const ids = [];
      for (const flag of flags) ids.push(await lab.submit('alice', flag));
      const client = lab.client();
      const rows = await until('the reasons', async () => {
        const waiting = (await client.fresh()).my_waiting_jobs;
        return (
          waiting.filter((job) => job.never_starts).length === 2 &&
          ids.map((id) => waiting.find((job) => job.id === id))
        );
      });
      assert.deepEqual(
        rows.map((job) => pick(job, 'reason', 'never_starts')),
        [
          ['DependencyNeverSatisfied', true],
          ['JobHeldUser', false],
          ['PartitionTimeLimit', true],
          ['BeginTime', false],
        ],
      );
      assert.equal(rows[1].advice, `Release it: scontrol release ${ids[1]}`);
      assert.ok(Math.abs(rows[3].start_estimate - Date.now() / 1000 - 3600) < 90);
      await lab.clear();
    });

    it('tells once when the watched shape fits, and no hung notifier holds it up', async () => {
      const blocker = await lab.running('bob', '-p l40 --gres=gpu:1');
      const client = lab.listener(
        `NOTIFY_FIT=l40:2\nNOTIFY_COMMAND='cat >>${lab.home('laptop')}/notices${lab.clients}; sleep 8'`,
      );
      await client.fresh();
      await lab.admin(`scancel ${blocker}`);
      await lab.clear();
      const result = await client.run(['--refresh']);
      assert.ok(
        lab.processes().some(({ command }) => command === 'sleep 8') && result.status === 0,
        'the notifier still runs',
      );
      await lab.running('bob', '-p l40 --gres=gpu:1');
      await client.fresh();
      await lab.clear();
      await client.fresh();
      assert.deepEqual(client.events(), ['fits ']);
    });

    it('shows one cluster fresh while the other hangs, and fit chooses it', async () => {
      write(
        `${lab.home('laptop')}/.ssh/config`,
        `Host silent\n  ProxyCommand sleep 60\n${read(`${lab.home('laptop')}/.ssh/config`)}`,
      );
      const client = lab.client('[north]\nSSH_HOST=silent\n[south]\nPARTITIONS=gpu');
      const document = await client.json();
      assert.deepEqual(
        document.clusters.map((cluster) => pick(cluster, 'cluster', 'error_kind', 'gpu_available')),
        [
          ['north', 'busy', null],
          ['south', '', 8],
        ],
      );
      assert.equal(document.cluster, 'north');
      const answer = JSON.parse(await client.text(['fit', '4', '--json']));
      assert.deepEqual(
        answer.options.map((option) => pick(option, 'cluster', 'partition')),
        [['south', 'gpu']],
      );
      assert.equal((await client.run(['fit', '4', '--cluster', 'north'])).status, 3);
      assert.equal((await client.json()).error_kind, 'network');
      assert.match(await client.text(['--swiftbar']), /^⚠ GPU free north unreachable · south 8\/8/);
    });

    it('counts a sweep in --brief, and writes it to the cache only when it has changed', async () => {
      const client = lab.client('LOCAL=1', 'carol');
      const look = async () => {
        const brief = await client.json(['--brief', '--refresh']);
        const written = fs.statSync(`${client.cache()}/myjobs`, { bigint: true }).mtimeNs;
        return [brief.my_waiting_jobs.length, brief.my_waiting_jobs_total, brief.my_jobs_stale, written];
      };
      await lab.sh('carol', 'for i in $(seq 400); do sbatch -H -J run-$i --wrap true; done');
      const first = await look();
      assert.deepEqual([first.slice(0, 3), await look()], [[200, 400, false], first]);
      assert.equal((await client.json()).my_waiting_jobs.length, 400);
      await lab.sh('carol', 'scancel -n run-400');
      assert.equal((await look())[1], 399);
      await lab.sh('carol', 'scancel -u carol');
    });

    it('learns from the accounting what ended in a gap, and tells it as one summary after a night', async () => {
      await lab.reconfigure((text) => `${text}MinJobAge=2\n`);
      const [nap, night] = [lab.listener(), lab.listener()];
      const ids = [
        await lab.running('alice', '', lab.gate('later')),
        await lab.running('alice', '', `${lab.gate('later')}; exit 1`),
      ];
      await Promise.all([nap.json(), night.json()]);
      lab.open('later');
      await until(
        'the controller to forget them',
        async () => (await lab.admin(`squeue -h -t all -o %i`)).split('\n').every((id) => !ids.includes(id)),
        150,
      );
      nap.age(300);
      night.age(30000);
      const memory = JSON.parse(read(`${night.cache()}/memory`));
      write(`${night.cache()}/memory`, JSON.stringify({ ...memory, updated: memory.updated - 30000 }));
      for (const client of [nap, night, nap, night]) await client.json();
      await until('the notices', () => nap.events().length === 2 && night.events().length);
      assert.deepEqual([nap.events(), night.events()], [[`completed ${ids[0]}`, `failed ${ids[1]}`], ['summary ']]);
    });
  },
);
