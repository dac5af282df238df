// Prints each figure beside its target. `node tests/bench/bench.mjs [PART...]`; docs/performance.md has the method.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { binary, folder, sleep, succeed, until, write } from '../support/cli.mjs';
import { nodeTree } from '../support/node_tree.mjs';
import { redis } from '../support/servers.mjs';
import { callRates, here, inLab, me, megabytes, ms, race, report, usageOf } from './measure.mjs';
import { bigLog, bigMock, historyMock, nodeName, queuedMock, times } from './mocks.mjs';
import { lsfMock, pbsMock } from './other_mocks.mjs';
import { scaleParts } from './scale.mjs';

const parts = {
  async mock() {
    const [big, small] = [bigMock(20000, 500000), bigMock(2000, 50000)];
    const [ours, wc] = await race([binary, `wc -w ${big}/scontrol ${big}/squeue ${big}/jobs`], 5, here, {
      MOCK_DIR: big,
    });
    const [tenth] = await race([binary], 10, here, { MOCK_DIR: small });
    report('20,000 nodes and 500,000 jobs against wc -w', ours / wc, 0.5, '×', `${ms(ours)}, ${ms(wc)}`);
    report('the same, memory', await megabytes([], { MOCK_DIR: big }), 80, ' MB');
    report('the same against a tenth', ours / tenth, 11, '×', ms(tenth));
  },

  async schedulers() {
    for (const [name, mock] of [
      ['PBS', pbsMock],
      ['LSF', lsfMock],
    ]) {
      const env = { MOCK_DIR: mock(5000, 100000) };
      const { gpu_total: cards, partitions } = await me.json([], env);
      assert.deepEqual([cards, partitions.reduce((sum, one) => sum + one.running + one.pending, 0)], [20000, 100000]);
      const [counts, who] = await race([binary, `${binary} who`], 2, here, env);
      report(`${name}, 5,000 nodes and 100,000 jobs`, counts, 0.3, ' s', `${await megabytes([], env)} MB`);
      report(
        `${name}, the same with every job in full, for who`,
        who,
        0.3,
        ' s',
        `${await megabytes(['who'], env)} MB`,
      );
    }
  },

  async fit() {
    const env = { MOCK_DIR: queuedMock(2000, 50000) };
    const requests = [
      '1',
      'a100:8 -t 2d -c 32 --mem=500G',
      '--gpus=512 -t 1d',
      '8 -N 64 -t 1d -p a100',
      '1 --array=1-10000',
      '8 --vram 40G',
    ];
    // A request that does not fit exits 1.
    const commands = requests.map((request) => `sh -c '${binary} fit ${request}; [ $? -le 1 ]'`);
    const seconds = await race(commands, 2, here, env);
    report(
      'fit on 2,000 full nodes with 50,000 waiting jobs, the slowest request',
      Math.max(...seconds),
      1,
      ' s',
      seconds.map(ms).join(', '),
    );
    report(
      'the counts on the same, memory',
      await megabytes([], env),
      80,
      ' MB',
      ms((await race([binary], 2, here, env))[0]),
    );
  },

  refresh: () =>
    inLab({}, async (lab, run) => {
      await lab.running('alice', '--gres=gpu:2');
      const client = lab.client('REFRESH_INTERVAL=0\nQUEUE_INTERVAL=3600');
      await client.json();
      const env = { CLUSTER_WIDGET_CONF: `${client.dir}/config` };
      const socket = `${client.cache()}/${fs.readdirSync(client.cache()).find((name) => name.startsWith('s-'))}`;
      const bare = `ssh -S ${socket} hpc 'scontrol -d -o show node; squeue -h -a --local -u alice -t all'`;
      // After a slow answer the next run would rest, and its time would be that of the cache.
      const forgetCost = `sed -i -E 's/"(took|lasted)":[0-9]+/"\\1":0/g' ${client.cache()}/state`;
      const [ours, ssh] = await race([lab.binary, bare], 20, run, env, ['--prepare', forgetCost]);
      report('warm refresh against bare ssh', ours / ssh, 1.25, '×', `${ms(ours)}, ${ms(ssh)}`);
      env.CLUSTER_STATUS_REFRESH_INTERVAL = 3600;
      const [cached, nothing] = await race([lab.binary, '/bin/true'], 200, run, env);
      report('answer from the cache against /bin/true', cached / nothing, 5, '×', `${ms(cached)}, ${ms(nothing)}`);
      const calls = (await run(['strace', '-f', '-e', 'trace=process', lab.binary], env)).stderr;
      report(
        'the same, processes started',
        (calls.match(/clone|fork/g) ?? []).length + calls.match(/execve/g).length - 1,
        0,
        '',
      );
    }),

  // The second stream stands for --watch, which polls alike.
  load: () =>
    inLab({ accounting: true }, async (lab) => {
      await lab.running('alice', '--gres=gpu:2');
      const client = lab.client();
      const streams = times(2, () => client.run(['--swiftbar-stream', '--follow']));
      const cards = times(2, (i) => setInterval(client.json, 15000 + 7 * i));
      await sleep(22000);
      const rates = await callRates(lab);
      cards.forEach(clearInterval);
      streams.forEach((stream) => stream.child.stdout.destroy());
      await Promise.all(streams);
      report('calls a minute, with four front ends', rates.of(/./), 22, '', rates.detail);
      report('the same, of the whole queue', rates.of(/^REQUEST_JOB_INFO$/), 1, '');
    }),

  ...scaleParts,

  wire: () =>
    inLab({ big: 2000 }, async (lab) => {
      const client = lab.client();
      await client.json();
      const received = async () =>
        [...(await lab.admin('ss -Htin dport = :12222')).matchAll(/bytes_received:(\d+)/g)].reduce(
          (sum, match) => sum + +match[1],
          0,
        );
      const before = await received();
      await client.fresh();
      const bytes = (await received()) - before;
      const plain = (await lab.sh('alice', 'scontrol -d -o show node')).length;
      report('bytes on the wire for 2,000 nodes against their text', bytes / plain, 0.2, '×', `${bytes}, ${plain}`);
    }),

  async agent() {
    const ends = [];
    const server = await redis({ after: (end) => ends.push(end) }, 'bench');
    const ini = write(
      `${me.home}/ini`,
      `[defaults]\nredis_host=127.0.0.1\nredis_port=${server.port}\nredis_auth=bench\nsleep_time=0.001\n`,
    );
    const tree = nodeTree(times(100, (i) => ({ id: i + 1, cpus: [i, i], threads: 'RS'.repeat(10) })));
    const agent = me.run(['agent', '-c', ini, ...tree.flags]);
    const passes = async () =>
      Number((await server.ask(['info', 'commandstats'])).match(/cmdstat_set:calls=(\d+)/)?.[1] ?? 0);
    async function after(count) {
      await until('the passes', async () => (await passes()) >= count || void (await sleep(200)), 300);
      const used = usageOf(agent.child.pid);
      return { ...used, seconds: used.seconds / (await passes()) };
    }
    const [early, late] = [await after(20), await after(1020)];
    agent.child.kill();
    report('agent, CPU a pass over 100 jobs and 2,000 threads', late.seconds * 1000, 50, ' ms');
    report('the same, memory', late.megabytes, 15, ' MB');
    report('the same, growth over 1,000 passes', late.megabytes - early.megabytes, 0.5, ' MB');

    const value = await me.json([
      'agent',
      '--once',
      ...nodeTree(times(8, (i) => ({ id: i + 1, cpus: [8 * i, 8 * i + 7], threads: 'RS'.repeat(10) }))).flags,
    ]);
    value.gpus = times(8, (index) => ({
      index,
      name: 'A100',
      mem_used: 1,
      mem_total: 81920,
      util: 50,
      job: `${index + 1}`,
    }));
    await server.ask([], times(2000, (i) => `set ${nodeName(i)} '${JSON.stringify(value)}'\n`).join(''));
    const env = { MOCK_DIR: bigMock(2000, 0), CLUSTER_STATUS_REDIS_URL: server.url };
    const merged = (
      await me.json([], { ...env, SHOW_NODES: '1', PARTITIONS: 'preempt' })
    ).partitions[0].node_list.filter((node) => node.usage).length;
    report(
      '2,000 nodes from Redis, whole process',
      merged === 2000 ? (await race([binary], 2, here, env))[0] : NaN,
      0.5,
      ' s',
      `${JSON.stringify(value).length} bytes each`,
    );
    await Promise.all(ends.map((end) => end()));
  },

  async heatmap() {
    const env = {
      MOCK_DIR: bigMock(2000, 0, true),
      GPU_DETAIL: '1',
      CLUSTER_STATUS_HISTORY_DB: `${folder()}/history.db`,
    };
    await me.text(['record', '--once'], env);
    const svg = await me.text(['heatmap', '--mode', 'svg'], env);
    const squares = `${svg.match(/class="gpu"/g).length} squares, ${svg.match(/data-mean/g).length} with a job's mean`;
    report('heat map', (await race([`${binary} heatmap --mode svg`], 2, here, env))[0], 1, ' s', squares);
    report('the same, size', Buffer.byteLength(svg) / 1e6, 10, ' MB');
    report('heat map as a page', (await race([`${binary} heatmap`], 2, here, env))[0], 1, ' s');
    report('the same, size', Buffer.byteLength(await me.text(['heatmap'], env)) / 1e6, 10, ' MB');
  },

  async history() {
    const file = await fillHistory(30, 500, 12000);
    report('30 days of 500 GPUs and 12,000 jobs a day', fs.statSync(file).size / 1e6, 200, ' MB');
  },

  async forecast() {
    const [start, days] = [1767225600, 28];
    const file = await fillHistory(days, 0, Math.ceil(1e6 / days));
    await succeed(here(['sqlite3', file, "UPDATE clusters SET host = 'mock '"]));
    const env = { MOCK_DIR: historyMock(start + days * 86400), CLUSTER_STATUS_HISTORY_DB: file };
    const { rejected } = JSON.parse((await here([binary, 'fit', '2', '-t', '3:00:00', '--json'], env)).stdout);
    if (!rejected[0].usual_wait_s) throw new Error('there was no forecast');
    const [time] = await race([`${binary} fit 2 -t 3:00:00`], 5, here, env, ['--ignore-failure']);
    report('fit with a forecast from a million past jobs', time * 1000, 200, ' ms');
  },

  async mining() {
    const sources = {
      'a CSV file': async (events) => [['--log', bigLog(events)], {}],
      'the history': async (events) => [
        [],
        { CLUSTER_STATUS_HISTORY_DB: await fillHistory(1, 0, Math.ceil(events / 3)) },
      ],
    };
    for (const [name, make] of Object.entries(sources)) {
      const [big, small] = [await make(1e6), await make(1e5)];
      const command = ([args, env]) =>
        ['env', ...Object.entries(env).map((pair) => pair.join('=')), binary, 'analyze', '--json', ...args].join(' ');
      const [whole, tenth] = await race([command(big), command(small)], 2);
      report(`a million events from ${name}`, whole, 5, ' s');
      report('the same, memory', await megabytes(['analyze', '--json', ...big[0]], big[1]), 500, ' MB');
      report('the same against a tenth', whole / tenth, 12, '×', ms(tenth));
    }
  },
};

// In memory where there is room for it: the size does not depend on the disk, and 170,000 commits would wait for one.
async function fillHistory(...numbers) {
  const dir = fs.mkdtempSync(fs.existsSync('/dev/shm') ? '/dev/shm/history' : `${folder()}/history`);
  process.on('exit', () => fs.rmSync(dir, { recursive: true }));
  await succeed(here([`${path.dirname(binary)}/tests/fill-history`, `${dir}/history.db`, ...numbers]));
  return `${dir}/history.db`;
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[name]();
