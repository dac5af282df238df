import assert from 'node:assert/strict';
import { it } from 'node:test';
import { named, pick, read, until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';
import { during } from '../support/servers.mjs';

withLab('the agent on real cgroups', { cgroups: true }, (lab) => {
  it('takes real jobs through Redis and ssh to the JSON', async (t) => {
    during(t, lab.run('bob', ['redis-server', '--bind', '127.0.0.1', '--save', '', '--requirepass', 's3cret']));
    const calm = await lab.running('alice', '-w a1 -c 2 -J calm');
    const busy = await lab.running(
      'alice',
      '-w a1 -c 1 -J busy',
      'for i in 1 2 3; do nice yes >/dev/null & done; wait',
    );
    const elsewhere = await lab.running('bob', '-w a2');
    const ini = write(
      `${lab.dir}/noded.conf`,
      '[defaults]\nredis_host = 127.0.0.1\nredis_auth = s3cret\nsleep_time = 0.5\n',
    );
    during(t, lab.run('root', [lab.binary, 'agent', '-c', ini, '--node', 'a1']));
    const value = await until('the overload', async () => {
      const text = (await lab.run('root', ['redis-cli', 'get', 'a1'], { REDISCLI_AUTH: 's3cret' })).stdout;
      return text.startsWith('{') && JSON.parse(text).overloaded && JSON.parse(text);
    });
    const names = (job) => job.processes.map((process) => process.name).filter((name) => /sleep|yes/.test(name));
    assert.deepEqual(Object.keys(value.jobs), [calm, busy]);
    assert.deepEqual(
      Object.values(value.jobs).map((job) => [job.user, job.cpus, names(job), job.overloaded]),
      [
        ['alice', 2, ['sleep'], false],
        ['alice', 1, ['yes', 'yes', 'yes'], true],
      ],
    );
    const unprivileged = JSON.parse(await lab.sh('carol', `${lab.binary} agent --once --node a2`));
    assert.deepEqual(
      Object.entries(unprivileged.jobs).map(([id, job]) => [id, job.user]),
      [[elsewhere, 'bob']],
    );

    const client = lab.client('REDIS_URL=redis://:s3cret@127.0.0.1\nSHOW_NODES=1');
    const logins = lab.logins();
    const document = await client.json();
    assert.deepEqual(
      ['calm', 'busy'].map((name) => named(document.my_jobs, name).usage.overloaded),
      [false, true],
    );
    assert.ok(named(document.my_jobs, 'busy').usage.cpus > named(document.my_jobs, 'calm').usage.cpus);
    assert.deepEqual(
      named(document.partitions, 'gpu').node_list.map((node) => node.usage?.overloaded),
      [true, undefined],
    );
    assert.match(await client.text(['jobs']), /more threads than CPUs/);
    assert.deepEqual([lab.logins() - logins, await lab.admin('squeue -s -h -o %i | grep -v batch || true')], [1, '']);
    assert.doesNotMatch(JSON.stringify(document) + read(`${client.cache()}/state`), /s3cret/);
    await lab.clear();
  });

  it("measures a job's own cards where devices are constrained", async () => {
    await lab.running('bob', '-w a2 --gres=gpu:1');
    await lab.running('alice', '-w a2 --gres=gpu:2');
    const [job] = (await lab.client('JOB_GPU_USAGE=1').json()).my_jobs;
    assert.deepEqual(
      job.gpus.map((card) => pick(card, 'index', 'name')),
      [
        [1, 'Fake GPU a2/1'],
        [2, 'Fake GPU a2/2'],
      ],
    );
  });
});
