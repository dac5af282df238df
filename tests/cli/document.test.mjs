// The JSON, from captures, mocks and the demo.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { folder, named, node, pick, quietly, read, root, user } from '../support/cli.mjs';
import { assertKept } from '../support/kept.mjs';

const within = (actual, wanted) =>
  assert.deepEqual(Object.fromEntries(Object.keys(wanted).map((key) => [key, actual[key]])), wanted);

for (const name of fs.readdirSync(`${root}/tests/captures`)) {
  it(`reads the capture ${name}`, async () => {
    const dir = `${root}/tests/captures/${name}`;
    const wanted = JSON.parse(read(`${dir}/expected.json`));
    const document = await user({ MOCK_DIR: dir, USER: wanted.user, SHOW_NODES: '1' }).json();
    assertKept(document);
    within(document, {
      error: '',
      ...Object.fromEntries(Object.entries(wanted).filter(([key]) => key.startsWith('gpu_'))),
    });
    for (const [partition, fields] of Object.entries(wanted.partitions))
      within(named(document.partitions, partition), fields);
    if ('my_job_count' in wanted) assert.equal(document.my_jobs.length, wanted.my_job_count);
    for (const job of wanted.my_job_names ?? []) assert.ok(named(document.my_jobs, job), job);
  });
}

const mock = { MOCK_DIR: `${root}/mock`, PARTITIONS: 'gpu,gpu-v100', GPU_DETAIL: '1' };

it("gives the shell script's figures for mock/", async () => {
  const document = await user({ ...mock, CLUSTER_NAME: 'Demo' }).json();
  within(document, { lang: 'en', cluster: 'Demo', vpn: 'CONNECTED', error: '', gpu_used: 10, gpu_total: 20 });
  within(document.partitions[0], { name: 'gpu', nodes: 3, idle_nodes: 1, down_nodes: 1, cpu_used: 48, cpu_total: 128 });
  within(document.partitions[0], { gpu_used: 6, gpu_total: 16, gpu_max_free_node: 8, running: 2, pending: 1, mine: 0 });
  within(document.partitions[0], { mig: false, model: 'NVIDIA A100-SXM4-80GB', mem_used: 1236992, mem_total: 3072000 });
  within(document.partitions[1], { gpu_available: 0, gpu_total: 4, gpu_max_free_node: 0 });
  const menu = await user({ ...mock, USER: 'testuser', JOB_GPU_USAGE: '1' }).text(['--swiftbar']);
  assert.match(menu, /train_llm +123456 +2 × A100 80G +1h 23m of 2d .*\n.*59.8\/80 GB +97%.*\n.*39.3\/80 GB +88%/);
});

const runs = {
  healthy: [{ ...mock, USER: 'testuser', JOB_GPU_USAGE: '1', SHOW_NODES: '1' }, ''],
  'no host': [{}, 'config'],
  'a host that is an option': [{ SSH_HOST: '-oProxyCommand=x' }, 'config'],
  'no mock': [{ MOCK_DIR: '/nonexistent' }, 'mock'],
  'an empty mock': [{ MOCK_DIR: folder({ scontrol: '' }) }, 'mock'],
  'the VPN down': [
    { MOCK_DIR: folder({ scontrol: node('n1'), vpn_state: 'EXITING\n', jobs: '7|a|gpu|0:05|UNLIMITED|n1|N/A\n' }) },
    'vpn',
  ],
  'no cache': [{ SSH_HOST: 'hpc', CACHE_DIR: '/dev/null/cache' }, 'cache'],
  'a config that is too large': [
    { CLUSTER_WIDGET_CONF: `${folder({ config: '#'.repeat(2 ** 20 + 1) })}/config` },
    'config',
  ],
};
// Elapsed seconds and limits: mock/jobs has 1:23:45 of two days and 41:07 of an hour; the job above has 0:05 of no limit.
const TIMERS = {
  healthy: [
    [5025, 172800],
    [2467, 3600],
  ],
  'the VPN down': [[5, -1]],
};

for (const [title, [env, kind]] of Object.entries(runs)) {
  it(`keeps every field and the timer placeholder with ${title}`, async () => {
    const me = user(env);
    const document = await me.json();
    assertKept(document);
    assert.deepEqual([document.error_kind, !!document.error, !!document.remedy], [kind, !!kind, !!kind]);
    assert.match(await quietly(me.run(['--swiftbar'])), /^.+\n---\n/);
    const stream = await quietly(me.run(['--swiftbar-stream']));
    const timers = [...stream.matchAll(/@@EL:(\d+):(\d{10}):(-?\d+)@@/g)].map((match) => [+match[1], +match[3]]);
    assert.deepEqual(timers, TIMERS[title] ?? []);
    assert.deepEqual(
      timers,
      document.my_jobs.map((job) => [job.elapsed_s, job.limit_s]),
    );
    assert.equal(stream.split('@@EL:').length - 1, timers.length);
    assert.ok(!stream.includes('~~~'));
  });
}

it('never shows what is unknown as 0', async () => {
  const files = {
    scontrol: node('n1'),
    gpu: 'n1, 0, A100, [N/A], 81920, [Not Supported]\n',
    jobs: '7|a|gpu|INVALID|NOT_SET|n1|N/A\n',
  };
  const me = user({ MOCK_DIR: folder(files), GPU_DETAIL: '1', SHOW_NODES: '1' });
  const document = await me.json();
  assert.deepEqual(pick(document.partitions[0].node_list[0].gpus[0], 'mem_used', 'mem_total', 'util'), [
    null,
    81920,
    null,
  ]);
  assert.deepEqual([document.queue_known, document.my_jobs[0].gpu_count], [false, null]);
  assert.match(await me.text(['--swiftbar-stream']), /a +7 +\? [^]*queue unknown[^]*\?\/80 GB +\?%/);
  assert.equal((await user().json()).gpu_available, null);
});

it('refuses a reply past the stated size without reading it', async () => {
  const dir = folder({ scontrol: '' });
  fs.truncateSync(`${dir}/scontrol`, 2 ** 28 + 1);
  assert.equal((await user({ MOCK_DIR: dir }).json()).error_kind, 'too_large');
});

it('lists several clusters, with the first at the top', async () => {
  const me = user();
  me.configure(`GPU_ONLY=0\n[one]\nMOCK_DIR=${root}/mock\n[two]\nMOCK_DIR=${folder({ scontrol: node('n1') })}\n`);
  const document = await me.json();
  document.clusters.forEach(assertKept);
  assert.deepEqual(
    [document, ...document.clusters].map((one) => pick(one, 'cluster', 'gpu_total', 'gpu_only')),
    [
      ['one', 20, false],
      ['one', 20, false],
      ['two', 4, false],
    ],
  );
  assert.equal((await me.json(['--cluster', 'two'])).gpu_total, 4);
  assert.deepEqual(
    (await me.json(['fit', '4', '--json'])).options.map((option) => option.cluster),
    ['one', 'two'],
  );
});

it('exits 2 for a wrong call, 1 for no, and 3 without a cluster', async () => {
  const cases = [
    ['--nope', 2, /--nope/],
    ['fitt 4', 2, /did you mean fit/],
    ['fit --demo --gress=gpu:1', 2, /did you mean --gres/],
    ['fit --demo 0', 2, /from 1 up/],
    ['--watch', 2, /terminal/],
    ['jobs --demo 999', 1, /no job 999/],
    ['fit --demo 9', 1, /now with \d GPUs/],
    ['fit 1', 3, /SSH_HOST/],
    ['jobs', 3, /SSH_HOST/],
    ['heatmap', 3, /SSH_HOST/],
    ['doctor', 1, /FAIL +config/],
  ];
  for (const [call, status, said] of cases) {
    const result = await user().run(call.split(' '));
    assert.equal(result.status, status, call);
    assert.match(result.stderr + result.stdout, said);
  }
});

it('leaves no file behind in the demo', async () => {
  const me = user();
  for (const call of ['', '--swiftbar', 'jobs', 'fit 1', 'heatmap', 'export', 'analyze'])
    await me.text(['--demo', ...call.split(' ').filter(Boolean)]);
  assert.deepEqual(fs.readdirSync(me.home), []);
});
