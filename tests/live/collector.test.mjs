import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { lines, named, pick, read, until, user, write } from '../support/cli.mjs';
import { assertKept } from '../support/kept.mjs';
import { withLab } from '../support/lab.mjs';

withLab('the collector on a stock Slurm', {}, (lab) => {
  let first;
  const cardsOf = (job) => job.gpus.map((card) => card.name.replace('Fake GPU ', '')).sort();

  it('shows the GPUs and jobs that were submitted', async () => {
    first = await lab.running('alice', '--gres=gpu:3 -w a1 -t 90 -J "a|b c"');
    await lab.running('bob', '--gpus=2 -p v100');
    await lab.running('bob', '--gres=shard:2 -p shared -w s1');
    await lab.submit('alice', '--array=1-1000%5 -H -p gpu,v100 --gres=gpu:1');
    const client = lab.client('SHOW_NODES=1');
    const document = await client.json();
    assertKept(document);
    assert.deepEqual(pick(document, 'error', 'stale', 'warnings', 'gpu_used', 'gpu_total'), ['', false, [], 6, 25]);
    const counts = (name) =>
      pick(
        named(document.partitions, name),
        'gpu_used',
        'gpu_available',
        'gpu_max_free_node',
        'running',
        'pending',
        'mine',
      );
    assert.deepEqual(counts('gpu'), [3, 5, 4, 1, 1000, 1001]);
    assert.deepEqual(counts('v100'), [2, 0, 0, 1, 1000, 1000]);
    assert.deepEqual(counts('shared'), [1, 3, 2, 1, 0, 0]);
    assert.deepEqual(
      document.my_jobs.map((job) => pick(job, 'id', 'name', 'limit_s', 'nodes', 'gpu_count')),
      [[first, 'a|b c', 5400, 'a1', 3]],
    );
    assert.deepEqual(
      document.my_waiting_jobs.map((job) => job.counts),
      [{ PENDING: 1000 }],
    );
    assert.match(await client.text(['--swiftbar']), /^GPU free 14\/20 \+5 MIG[^]*a¦b c/);
    assert.match(await client.text(['--swiftbar-stream']), /@@EL:\d+:\d+:5400@@/);
  });

  for (const shell of ['tcsh', 'fish', 'zsh']) {
    it(`works where the login shell is ${shell}`, async () => {
      assert.deepEqual(pick(await lab.client(`SSH_HOST=hpc-${shell}`).json(), 'error', 'gpu_used', 'my_jobs'), [
        '',
        6,
        [],
      ]);
    });
  }

  it('works with a noisy profile, SQUEUE variables, and Slurm only on the login PATH', async (t) => {
    const tools = `${lab.dir}/tools`;
    fs.mkdirSync(tools);
    for (const name of 'sh id date timeout sed tail awk cksum env'.split(' '))
      fs.symlinkSync(`/usr/bin/${name}`, `${tools}/${name}`);
    const rc = write(
      `${lab.home('alice')}/.bashrc`,
      `printf 'NodeName=noise'; echo oops >&2\nexport SQUEUE_STATES=PD SQUEUE_PARTITION=cpu SQUEUE_ARRAY=1 SLURM_TIME_FORMAT=relative PATH=${tools}\n`,
    );
    t.after(() => fs.rmSync(rc));
    const client = lab.client();
    for (const document of [await client.json(), await client.fresh()]) {
      assert.deepEqual(
        [document.error, document.gpu_used, document.my_jobs.length, named(document.partitions, 'gpu').running],
        ['', 6, 1, 1],
      );
    }
  });

  it('works without ssh', async () => {
    assert.deepEqual(
      (await lab.client('LOCAL=1\nSSH_HOST=', 'alice').json()).my_jobs.map((job) => job.id),
      [first],
    );
  });

  it('makes one query for 50 simultaneous runs, and shares it between modes and display settings', async () => {
    const client = lab.client();
    const [before, logins] = [await lab.calls(), lab.logins()];
    const documents = await Promise.all(Array.from({ length: 50 }, () => client.json()));
    assert.deepEqual(new Set(documents.map((document) => `${document.error}${document.gpu_used}`)), new Set(['6']));
    await client.text(['--swiftbar'], { GPU_ONLY: '0', PARTITIONS: 'cpu' });
    const after = await lab.calls();
    for (const call of ['REQUEST_NODE_INFO', 'REQUEST_JOB_INFO', 'REQUEST_JOB_USER_INFO'])
      assert.equal(after[call] - before[call], 1, call);
    assert.equal(lab.logins() - logins, 1);
  });

  it('stays within 22 calls a minute, one of them for the whole queue', async () => {
    const client = lab.client();
    await client.json();
    const before = await lab.calls();
    // Four front ends, each every 15 s, for five minutes.
    for (let poll = 0; poll < 80; poll++) {
      client.age(3.75);
      await client.json();
    }
    const after = await lab.calls();
    const made = (name) => after[name] - (before[name] ?? 0);
    const total = Object.keys(after)
      .filter((name) => /INFO$/.test(name) && !/STATS/.test(name))
      .reduce((sum, name) => sum + made(name), 0);
    assert.ok(made('REQUEST_NODE_INFO') >= 19 && total <= 110, `${total} calls`);
    assert.equal(made('REQUEST_JOB_INFO'), 5);
  });

  it('reads reservations again when a node becomes reserved or free', async () => {
    const client = lab.client('REFRESH_INTERVAL=0');
    const l40 = async () => named((await client.json()).partitions, 'l40');
    assert.equal((await l40()).gpu_available, 2);
    await lab.admin('scontrol create res ReservationName=r start=now duration=60 nodes=k1 users=bob');
    await until('the reservation', async () => (await l40()).gpu_blocked.reserved === 2);
    assert.match(read(`${client.cache()}/reservations`), /ReservationName=r /);
    await lab.admin('scontrol delete ReservationName=r');
    await until('its end', async () => (await l40()).gpu_available === 2);
  });

  it("measures only the job's own cards, even where it can see all the node's", async () => {
    await lab.running('bob', '--gres=gpu:1 -w a2');
    const array = await lab.running('alice', '--array=0-1 --gres=gpu:1 -w a2');
    const wide = await lab.running('alice', '-N2 --gres=gpu:1 -p all -w a2,x1');
    const perTask = await lab.running('alice', '-n2 -N1 --gpus-per-task=1 -p l40');
    const client = lab.client('JOB_GPU_USAGE=1\nREFRESH_INTERVAL=0');
    const document = await client.json();
    assertKept(document);
    const cards = Object.fromEntries(document.my_jobs.map((job) => [job.id, cardsOf(job)]));
    assert.deepEqual([cards[`${array}_0`], cards[`${array}_1`]].sort(), [['a2/1'], ['a2/2']]);
    assert.deepEqual(
      [cards[wide], cards[perTask]],
      [
        ['a2/3', 'x1/0'],
        ['k1/0', 'k1/1'],
      ],
    );
    assert.deepEqual(document.my_jobs.find((job) => job.id === perTask).gpu_count, 2);
    const steps = (await lab.calls()).REQUEST_JOB_STEP_CREATE;
    await client.fresh();
    assert.deepEqual(cardsOf((await client.json()).my_jobs.find((job) => job.id === wide)), cards[wide]);
    assert.equal((await lab.calls()).REQUEST_JOB_STEP_CREATE, steps);
  });

  it('probes the nodes, and falls back where one refuses or hangs', async (t) => {
    const ssh = write(
      `${lab.dir}/bin/ssh`,
      `#!/bin/sh
[ "$USER" = alice ] || exec /usr/bin/ssh "$@"
case "$*" in
  *" a1 "*) echo '0, NVIDIA A100, [N/A], 81920, [N/A]'; echo 'GPU is lost' ;;
  *" a2 "*) exec sleep 77 ;;
  *" v1 "*) for command; do :; done; SLURMD_NODENAME=v1 exec tcsh -fc "$command" ;;
  *) exit 255 ;;
esac`,
    );
    t.after(() => fs.rmSync(ssh));
    const document = await lab.client('GPU_DETAIL=1\nGPU_DETAIL_TIMEOUT=1\nSHOW_NODES=1').json();
    const gpu = named(document.partitions, 'gpu');
    assert.deepEqual(
      gpu.node_list.map((node) => node.gpus),
      [
        [{ index: 0, name: 'NVIDIA A100', mem_used: null, mem_total: 81920, util: null, node: 'a1', tone: 'faint' }],
        [],
      ],
    );
    assert.deepEqual(
      named(document.partitions, 'v100').node_list[0].gpus.map((card) => card.util),
      [77, 77],
    );
    assert.deepEqual([document.error, gpu.model, gpu.gpu_used], ['', 'NVIDIA A100', 7]);
    assert.deepEqual(
      lab.processes().filter((each) => each.command === 'sleep 77'),
      [],
    );
  });

  it('captures a mock with the same counts and none of the names', async () => {
    await lab.admin(
      'scontrol update node=m1 state=drain reason="ask bob about m1"; scontrol create res ReservationName=bobs start=now+1hour duration=60 nodes=p1 users=bob',
    );
    const client = lab.client();
    await client.text(['capture', `${client.dir}/out`]);
    const all = fs
      .readdirSync(`${client.dir}/out`)
      .map((name) => read(`${client.dir}/out/${name}`))
      .join('');
    assert.doesNotMatch(all, /alice|bob|\b[avxmspkc][12]\b|a\|b c|\/home\//);
    const [live, replayed] = [await client.json(), await user({ MOCK_DIR: `${client.dir}/out`, USER: 'other' }).json()];
    assert.deepEqual(replayed.partitions, live.partitions);
    assert.deepEqual(
      replayed.my_jobs.map((job) => pick(job, 'id', 'gpu_count')),
      live.my_jobs.map((job) => pick(job, 'id', 'gpu_count')),
    );
  });

  it('passes the doctor, who names the first thing that is wrong', async () => {
    assert.match(await lab.client().text(['doctor']), /ok +ssh +hpc, as alice[^]*JOB_GPU_USAGE=1 would add/);
    const sick = await lab.client('SSH_HOST=ssh://hpc:1').run(['doctor']);
    assert.equal(sick.status, 1);
    assert.match(lines(sick.stdout).join('\n'), /FAIL +ssh .*refused\n.*Check your network.*\nskip +Slurm/);
  });
});
