// The agent on fixture trees, with real Redis and Prometheus.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { folder, launch, node, pick, read, root, succeed, until, user, write } from '../support/cli.mjs';
import { squares } from '../support/heat.mjs';
import { drmFiles, nodeTree, nvidiaFiles } from '../support/node_tree.mjs';
import { addressOf, during, get, prometheus, redis } from '../support/servers.mjs';

const jobs = [
  { id: 7, cpus: [0, 1], threads: 'RDS', gpus: '1' },
  { id: 8, cpus: [2, 2], threads: 'RR' },
];
const smi = `#!/bin/sh
[ ! -e "$HOME/hang" ] || exec sleep 100
case $1 in
  --query-gpu*) printf '%s\\n' '0, A100, 100, 81920, 97, 250.5, GPU-a' '1, A100, 0, 81920, [N/A], [N/A], GPU-b' '2, A100, 0, 81920, 0, 60, GPU-c' ;;
  -q) printf 'GPU 00000000:0%s:00.0\\n    GPU Utilization Samples\\n        Avg : %s\\n' 0 '40 %' 1 N/A 2 '0 %' ;;
  *) echo '1008, GPU-a' ;;
esac`;

for (const layout of ['v1', 'v2', 'v2 with SLUIDs']) {
  it(`reads cgroup ${layout} into Noded's schema, with each card's job`, async () => {
    const me = user({}, { 'bin/nvidia-smi': smi });
    const value = await me.json(['agent', '--once', ...nodeTree(jobs, layout).flags]);
    assert.deepEqual(
      pick(
        value,
        'nodename',
        'total_logical_cpus',
        'load',
        'total_memory',
        'total_memory_used_percent',
        'total_swap_used_percent',
        'overloaded',
      ),
      ['n1', 4, 2.5, 1024000, 25, 0, false],
    );
    assert.deepEqual(
      Object.values(value.jobs).map((job) =>
        pick(job, 'user', 'mem_alloc', 'mem_usage', 'active_threads', 'overloaded'),
      ),
      [
        ['daemon', '8388608', 4194304, 2, false],
        ['daemon', '8388608', 4194304, 2, true],
      ],
    );
    assert.deepEqual(value.jobs[7].cpu_and_procs, { 0: [...'RD'].map((state) => ['my) R (job', state]), 1: [] });
    assert.deepEqual(
      value.gpus.map((gpu) => pick(gpu, 'job', 'util', 'power')),
      [
        ['8', 40, 250.5],
        ['7', null, null],
        [null, 0, 60],
      ],
    );
    assert.deepEqual(fs.readdirSync(me.home), ['bin']);
  });
}

it('finds the jobs under a slice of their own, or in a container, and warns where it finds none', async () => {
  const me = user();
  for (const [layout, under] of [
    ['v2', 'slurm.slice'],
    ['v2 with SLUIDs', 'system.slice/docker-3f2a.scope/system.slice'],
    ['v1', 'docker/3f2a'],
  ]) {
    const value = await me.json(['agent', '--once', ...nodeTree(jobs, layout, { under }).flags]);
    assert.deepEqual([Object.keys(value.jobs), value.job_error], [['7', '8'], ''], under);
  }
  const runWith = (title) =>
    me.run(['agent', '--once', ...nodeTree([], 'v2', { more: { 'proc/5/cmdline': title, 'cgroup/x': '' } }).flags]);
  const missed = await runWith('slurmstepd: [7.batch]\0');
  assert.match(missed.stderr, /slurmstepd runs a job, but no job's cgroup is under .*ProctrackType/);
  assert.match(JSON.parse(missed.stdout).job_error, /slurmstepd runs a job/);
  assert.equal((await runWith('/usr/sbin/slurmstepd\0infinity\0')).stderr, '');
});

it('gives a job no card that it lacks, whatever order the cards are in', async () => {
  const me = user({}, { 'bin/nvidia-smi': smi });
  /** Job 8 runs on the first card of the bus, and job 7 leaves its own idle. Each card as "NUMBER:JOB". */
  async function cards(ofSeven, ofEight, more) {
    const both = [
      { ...jobs[0], ...ofSeven },
      { ...jobs[1], ...ofEight },
    ];
    const value = await me.json(['agent', '--once', ...nodeTree(both, 'v2', { more }).flags]);
    return value.gpus.map((card) => `${card.scheduler_index ?? '?'}:${card.job ?? ''}`).join(' ');
  }
  const swapped = nvidiaFiles([1, 0, 2]);
  const byFile = {
    ...swapped,
    'etc/gres.conf': 'NodeName=x[1-2] AutoDetect=nvml\nNodeName=n[1-4] Name=gpu \\\n File=/dev/nvidia[0-2] # A100\n',
    'etc/cgroup.conf': 'ConstrainDevices=yes\n',
  };
  assert.equal(await cards({ gpus: '0' }, { gpus: '1' }, byFile), '1:8 0:7 2:');
  assert.equal(
    await cards({ gpus: '1' }, { gpus: '0' }, { ...swapped, 'etc/gres.conf': 'AutoDetect=nvml' }),
    '0:8 1:7 2:',
  );
  assert.equal(await cards({ gpus: '0' }, { gpus: '1' }, { ...byFile, 'etc/cgroup.conf': '' }), '1:8 ?: 2:');
  assert.equal(await cards({ gpus: '0', visible: 'GPU-b' }, { gpus: '1' }, swapped), '1:8 0:7 2:');
  // With no word from the driver, the running job shows that Slurm's numbers are not nvidia-smi's.
  assert.equal(await cards({ gpus: '2' }, { gpus: '1' }, {}), '1:8 ?: ?:');
  // A container has three of the host's four cards.
  const hostsOwn = { 'proc/driver/nvidia/gpus/0000:00:01.0/information': 'Device Minor: 0\n' };
  assert.equal(await cards({ gpus: '1' }, { gpus: '0' }, { ...nvidiaFiles([1, 2, 3]), ...hostsOwn }), '0:8 1:7 2:');
  const slice = { gpus: '2', visible: 'MIG-1' };
  assert.equal(await cards(slice, { gpus: '0' }, nvidiaFiles([0, 1, 2], [1])), '0:8 ?: ?:');
  assert.equal(await cards(slice, { gpus: '0' }, {}), '0:8 ?: ?:');
});

it("reads AMD's cards from sysfs, also where nvidia-smi is installed and fails", async () => {
  const memory = { mem_info_vram_used: 2 ** 30, mem_info_vram_total: 2 ** 36 };
  const more = drmFiles([
    { minor: 128, bus: '02', vendor: '0x8086' },
    {
      minor: 129,
      bus: 'c1',
      product_name: 'Instinct MI210',
      gpu_busy_percent: 97,
      'hwmon/hwmon3/power1_average': 25e7,
      ...memory,
    },
    { minor: 130, bus: 'c6', gpu_busy_percent: 0, 'hwmon/hwmon4/power1_input': 9e7, ...memory },
    { minor: 131, bus: 'c9' },
  ]);
  const me = user({}, { 'bin/nvidia-smi': '#!/bin/sh\necho NVIDIA-SMI has failed; exit 9' });
  const value = await me.json(['agent', '--once', ...nodeTree(jobs, 'v2', { more }).flags]);
  assert.deepEqual(
    value.gpus.map((card) => pick(card, 'index', 'name', 'util', 'mem_used', 'mem_total', 'power', 'job')),
    [
      [0, 'Instinct MI210', 97, 1024, 65536, 250, null],
      [1, '', 0, 1024, 65536, 90, '7'],
      [2, '', null, null, null, null, null],
    ],
  );
  assert.equal(value.gpu_error, '');
});

it('asks getent, once, for a user whom the C library does not know', async () => {
  const getent = `#!/bin/sh\necho "$*" >>"$HOME/asked"; [ "$2" = 62001 ] && echo 'dora:*:62001:100:Dora: Lab 2:/home/dora:/bin/sh'`;
  const me = user({}, { 'bin/getent': getent });
  const owned = [62001, 62001, 62002].map((uid, i) => ({ id: 7 + i, cpus: [i, i], threads: 'R', uid }));
  const value = await me.json(['agent', '--once', ...nodeTree(owned).flags]);
  assert.deepEqual(
    Object.values(value.jobs).map((job) => job.user),
    ['dora', 'dora', null],
  );
  assert.equal(read(`${me.home}/asked`), 'passwd 62001\npasswd 62002\n');
});

it('names the line of a bad INI file, and takes the shipped one', async () => {
  const me = user({}, { ini: '[defaults]\nredis_port = many\n' });
  const result = await me.run(['agent', '--once', '-c', 'ini']);
  assert.deepEqual([result.status, /ini:2: redis_port/.test(result.stderr)], [2, true]);
  const value = await me.json(['agent', '--once', '-c', `${root}/src/share/agent/noded.conf`, ...nodeTree([]).flags]);
  assert.deepEqual(pick(value, 'jobs', 'gpus', 'expires_after'), [undefined, [], 300]);
});

it('publishes with an expiry, and outlives Redis, a vanished job and a hung nvidia-smi', async (t) => {
  const password = 's3cret#@';
  let server = await redis(t, password);
  const ini = `[defaults]\nredis_host: 127.0.0.1\nredis_port = ${server.port}\nredis_auth = ${password}\nsleep_time = 0.2\nexpire_time = 50\nrb_maxlen = 3\n`;
  const me = user({}, { 'bin/nvidia-smi': smi, ini });
  const tree = nodeTree(jobs);
  const agent = during(t, me.run(['agent', '-c', 'ini', ...tree.flags]));
  const published = (what, check) =>
    until(what, async () => check(JSON.parse((await server.ask(['get', 'n1'])) || '{}')));
  await published("the node's flag", (value) => value.overloaded);
  assert.ok([48, 49, 50].includes(+(await server.ask(['ttl', 'n1']))));
  await server.stop();
  await until('the complaint', () => /Redis/.test(agent.output.stderr));
  server = await redis(t, password, server.port);
  await published('the value again', (value) => value.jobs?.[8]);
  fs.rmSync(`${tree.dir}/proc/1008`, { recursive: true });
  write(`${me.home}/hang`, '');
  await published('the change', (value) => !value.jobs[8] && !value.overloaded && /no answer/.test(value.gpu_error));
  assert.doesNotMatch(agent.output.stderr, /s3cret/);
});

it('serves metrics that promtool accepts and the heat map reads', async (t) => {
  const me = user({}, { 'bin/nvidia-smi': smi });
  const more = {
    ...nvidiaFiles([2, 1, 0]),
    'etc/gres.conf': 'Name=gpu File=/dev/nvidia[0-2]',
    'etc/cgroup.conf': 'ConstrainDevices=yes',
  };
  const { flags } = nodeTree(jobs, 'v2', { more });
  const url = await addressOf(during(t, me.run(['agent', '--listen', '0', '--no-redis', ...flags])));
  assert.match(url, /127.0.0.1/);
  const { body } = await get(`${url}metrics`);
  await succeed(launch(['promtool', 'check', 'metrics'], { input: body }));
  assert.match(body, /job_overloaded{node="n1",job_id="8",user="daemon"} 1/);
  assert.doesNotMatch(body, /utilization_ratio{node="n1",gpu="1"}/);
  const env = {
    MOCK_DIR: folder({ scontrol: node('n1') }),
    CLUSTER_STATUS_PROMETHEUS_URL: await prometheus(t, { target: new URL(url).port }),
  };
  await until('a scrape', async () => squares(await me.text(['heatmap', '--showidle'], env))['n1/2'].use[2] === 40);
});

it("reads Noded's own values, and takes old or malformed ones as unknown", async (t) => {
  const server = await redis(t, 's3cret');
  const value = (age) =>
    JSON.stringify({
      last_updated: Date.now() / 1000 - age,
      load: 3.5,
      total_memory: 2 ** 31,
      total_memory_used_percent: 50,
      jobs: { 7: { mem_usage: '1048576', active_threads: 2 } },
    });
  await server.ask(['mset', 'n1', value(0), 'n2', value(4000), 'n3', '{"load": 1', 'n4', '[1]']);
  const scontrol = [1, 2, 3, 4, 5, 6].map((i) => node(`n${i}`)).join('');
  const me = user({ SHOW_NODES: '1', MOCK_DIR: folder({ scontrol, jobs: '7|a|gpu|0:05|1:00|n1|N/A\n' }) });
  const document = await me.json([], { CLUSTER_STATUS_REDIS_URL: server.url });
  assert.deepEqual(
    document.partitions[0].node_list.map(({ usage }) => usage && [usage.cpus, usage.mem_used]),
    [[3.5, 1024], null, null, null, null, null],
  );
  assert.deepEqual(pick(document.my_jobs[0].usage, 'cpus', 'mem_used'), [2, 1]);
  assert.match(await server.ask(['info', 'commandstats']), /cmdstat_mget:calls=1,/);
  const longNames = ['N2.site.example', 'n5.site.example', 'n6.a.example', 'n6.b.example', 'n7.site.example'];
  await server.ask(['del', 'n2']);
  await server.ask(['mset', ...longNames.flatMap((key) => [key, value(0)])]);
  await server.ask(['acl', 'setuser', 'reader', 'on', '>pw', '~*', '+mget']);
  const loads = async (url) =>
    (await me.json([], { CLUSTER_STATUS_REDIS_URL: url })).partitions[0].node_list.map(
      ({ usage }) => usage?.cpus ?? null,
    );
  assert.deepEqual(await loads(server.url), [3.5, 3.5, null, null, 3.5, null]);
  assert.deepEqual(await loads(`redis://reader:pw@127.0.0.1:${server.port}`), [3.5, null, null, null, null, null]);
  const refused = await me.json([], { CLUSTER_STATUS_REDIS_URL: server.url.replace('s3cret', 's3cr') });
  assert.deepEqual(pick(refused, 'error', 'warnings'), ['', ['Redis refused the password']]);
});
