import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { folder, named, pick, read, until, write } from '../support/cli.mjs';
import { squares } from '../support/heat.mjs';
import { withLab } from '../support/lab.mjs';
import { drmFiles, nvidiaFiles } from '../support/node_tree.mjs';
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

  /** Only the lab sees what is mounted there. */
  async function mount(t, files, ...places) {
    const dir = folder(files);
    await lab.admin(places.map((place) => `mount --bind ${dir}${place} ${place}`).join(';'));
    t.after(() => lab.admin(`umount ${places.join(' ')}`));
  }

  async function probedNode(t, config) {
    const toNode = `#!/bin/sh\ncase "$USER $*" in alice*" a2 "*) SLURMD_NODENAME=a2 exec sh -s ;; alice*) exit 255 ;; esac\nexec /usr/bin/ssh "$@"`;
    const ssh = write(`${lab.dir}/bin/ssh`, toNode);
    t.after(() => fs.rmSync(ssh, { force: true }));
    const client = lab.client(`GPU_DETAIL=1\nSHOW_NODES=1\n${config}`);
    const { gpus } = named(named((await client.json()).partitions, 'gpu').node_list, 'a2');
    return { gpus, map: squares(await client.text(['heatmap', '--showidle'])) };
  }

  it("learns from NVIDIA's driver that a node's cards are out of order", async (t) => {
    await mount(t, nvidiaFiles([1, 0, 2, 3]), '/proc/driver');
    const lastSamples = async (config) => {
      const { map } = await probedNode(t, config);
      return [0, 1, 2, 3].map((i) => map[`a2/${i}`].use[2]);
    };
    assert.deepEqual(await lastSamples(''), [null, null, 77, 77]);
    assert.deepEqual(await lastSamples('GPU_ORDER=device'), [77, 77, 77, 77]);
  });

  it("measures AMD's cards from sysfs, on the node and in a job", async (t) => {
    const cards = [0, 1, 2, 3].map((i) => ({
      ...{ minor: 129 + i, bus: `c${i}`, gpu_busy_percent: 10 * i },
      ...{ product_name: 'Instinct MI210', mem_info_vram_used: 2 ** 30, mem_info_vram_total: 2 ** 36 },
    }));
    await mount(t, drmFiles([{ minor: 128, bus: '02', vendor: '0x8086' }, ...cards]), '/sys/class');
    const smi = `${lab.dir}/bin/nvidia-smi`;
    fs.renameSync(smi, `${smi}.off`);
    t.after(() => fs.renameSync(`${smi}.off`, smi));
    const figures = (card) => pick(card, 'index', 'name', 'mem_used', 'mem_total', 'util');
    const expected = cards.map((_, i) => [i, 'Instinct MI210', 1024, 65536, 10 * i]);
    assert.deepEqual((await probedNode(t, '')).gpus.map(figures), expected);

    // The lab's device files stand in for AMD's, so that Slurm really keeps the job from the others.
    const links = cards.map(
      ({ minor }, i) => `ln -s ${lab.dir}/dev/a2/nvidia${i} ${lab.dir}/newdev/dri/renderD${minor}`,
    );
    await lab.admin(`mkdir -p ${lab.dir}/newdev/dri; ${links.join(';')}
      cp -a /dev/null /dev/zero /dev/urandom /dev/fd /dev/std* ${lab.dir}/newdev; mount --bind ${lab.dir}/newdev /dev`);
    t.after(() => lab.admin('umount -l /dev'));
    const [job] = (await lab.client('JOB_GPU_USAGE=1').json()).my_jobs;
    assert.deepEqual(job.gpus.map(figures), expected.slice(1, 3));
  });
});
