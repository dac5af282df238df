import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { binary, folder, launch, node, pick, read, root, sleep, succeed, until, user, write } from '../support/cli.mjs';
import { csv, detail, now, sql, traces } from '../support/past.mjs';
import { during } from '../support/servers.mjs';

function recorder(files = {}) {
  const dir = folder({ scontrol: node('n1'), ...files });
  const file = `${dir}/history.db`;
  return { ...user({ MOCK_DIR: dir, CLUSTER_STATUS_HISTORY_DB: file, CLUSTER_STATUS_HISTORY_DAYS: '0' }), dir, file };
}

for (const name of fs.readdirSync(`${root}/tests/history`)) {
  it(`opens a file of ${name} whole`, async () => {
    const me = recorder();
    await sql(me.file, read(`${root}/tests/history/${name}`));
    await me.text(['record', '--once']);
    const log = await me.text(['export']);
    assert.deepEqual(traces(log), { 7: ['PENDING', 'RUNNING', 'COMPLETED'] });
    assert.deepEqual(pick(csv(log)[1], 'time:timestamp', 'org:resource', 'command', 'gpus'), [
      '2026-01-01T00:01:00+00:00',
      'bob',
      '/x/train.sh',
      '2',
    ]);
    assert.deepEqual(
      await sql(
        me.file,
        'SELECT sum(util_sum), sum(count) FROM hours; SELECT used FROM availability WHERE first = 1767225600',
      ),
      ['250|4', '2'],
    );
    assert.deepEqual(await sql(me.file, 'SELECT started - submit, ended - started, deferred FROM jobs'), ['60|3540|0']);
  });
}

it('reads a file of format 1 that it may not write', async () => {
  const me = recorder();
  await sql(me.file, read(`${root}/tests/history/version-1.sql`));
  fs.chmodSync(me.file, 0o444);
  const before = fs.readFileSync(me.file);
  // Root may write anything, unless it gives that up.
  const asReader = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];
  const log = await succeed(launch([...asReader, binary, 'export'], { env: me.env }));
  assert.deepEqual([traces(log), fs.readFileSync(me.file)], [{ 7: ['PENDING', 'RUNNING', 'COMPLETED'] }, before]);
});

it('forgets old availability by type too', async () => {
  const me = recorder();
  const keepADay = { CLUSTER_STATUS_HISTORY_DAYS: '1' };
  await me.text(['record', '--once'], keepADay);
  await sql(
    me.file,
    `UPDATE type_availability SET first = first - 3 * 86400, last = last - 3 * 86400;
    UPDATE marks SET at = at - 1 WHERE source = 'pruned'`,
  );
  await me.text(['record', '--once'], keepADay);
  const ages = `SELECT DISTINCT last > ${now() - 3600} FROM type_availability`;
  assert.deepEqual(await sql(me.file, ages), ['1']);
});

it('refuses a newer or a foreign file untouched, and the widgets go on', async () => {
  for (const [made, said] of [
    ['PRAGMA user_version = 99', /format 99/],
    ['CREATE TABLE theirs (a)', /another program/],
  ]) {
    const me = recorder();
    await sql(me.file, made);
    const before = fs.readFileSync(me.file);
    for (const call of [['record', '--once'], ['record', '--reset', '-y'], ['export']]) {
      const result = await me.run(call);
      assert.deepEqual([result.status, said.test(result.stderr)], [1, true]);
    }
    const document = await me.json([], { CLUSTER_STATUS_HISTORY: '1' });
    assert.deepEqual([document.error, document.gpu_total, said.test(document.warnings)], ['', 4, true]);
    assert.deepEqual(fs.readFileSync(me.file), before);
  }
});

it('stores changes only, and keeps requeues, reused ids and array tasks apart', async () => {
  const me = recorder();
  const t = now() - 5000;
  const tasks = 'JobId=20 ArrayJobId=20 ArrayTaskId=1-2';
  const polls = [
    detail({ id: 7, state: 'PENDING', submit: t }) +
      detail({ id: 20, state: 'PENDING', submit: t }).replace('JobId=20', tasks),
    detail({ id: 7, submit: t, start: t + 60 }),
    detail({ id: 7, state: 'FAILED', submit: t, start: t + 60, more: `EndTime=${t + 90}` }),
    detail({ id: 7, submit: t + 4000 }),
  ];
  const added = [];
  for (const poll of polls) {
    write(`${me.dir}/jobdetail`, poll);
    for (let again = 0; again < 2; again++) added.push((await me.json(['record', '--once', '--json'])).new_events);
  }
  assert.deepEqual(added, [3, 0, 1, 0, 1, 0, 2, 0]);
  assert.deepEqual(traces(await me.text(['export'])), {
    7: ['PENDING', 'RUNNING', 'FAILED'],
    '20_1': ['PENDING'],
    '20_2': ['PENDING'],
    '7#2': ['PENDING', 'RUNNING'],
  });
  assert.deepEqual(await sql(me.file, 'SELECT count(*) FROM availability'), ['2']);
  assert.deepEqual(Object.keys(traces(await me.text(['export', '--since', '30m']))), ['7#2']);
});

it('does not take the jobs of the first poll for a burst of submissions', async () => {
  const rows = (from) => Array.from({ length: 20 }, (_, i) => `gpu|PENDING|bob|${from + i}\n`).join('');
  const me = recorder({ squeue: rows(100) });
  for (const batches of [[], [20]]) {
    await me.json([], { CLUSTER_STATUS_HISTORY: '1' });
    assert.deepEqual(
      (await me.json(['analyze', '--json'])).batches.map((batch) => batch.jobs),
      batches,
    );
    write(`${me.dir}/squeue`, rows(100) + rows(200));
  }
});

it('loses nothing committed among concurrent writers and kill -9', async () => {
  const me = recorder();
  const mock = (first) =>
    folder({
      scontrol: node('n1'),
      jobdetail: Array.from({ length: 300 }, (_, i) => detail({ id: first + i, submit: 1e9 })).join(''),
    });
  const runs = Array.from({ length: 16 }, (_, i) => me.run(['record', '--once'], { MOCK_DIR: mock(1000 * (i + 1)) }));
  for (const run of runs.slice(0, 8)) await sleep(15).then(() => run.child.kill('SIGKILL'));
  const statuses = (await Promise.all(runs)).map((result) => result.status);
  assert.deepEqual(statuses.slice(8), Array(8).fill(0));
  assert.deepEqual(await sql(me.file, 'PRAGMA integrity_check'), ['ok']);
  const ids = Object.keys(traces(await me.text(['export'])));
  statuses.forEach((status, i) => {
    const kept = ids.filter((id) => Math.floor(id / 1000) === i + 1).length;
    assert.ok(kept === 300 || (kept === 0 && status !== 0), `${kept} jobs of writer ${i}`);
  });
});

it('asks before it erases', async () => {
  const me = recorder({ jobdetail: detail({ id: 7, submit: now() }) });
  await me.text(['record', '--once']);
  for (const [input, left] of [
    ['', 2],
    ['no\n', 2],
    ['y\n', 0],
  ]) {
    assert.match((await me.run(['record', '--reset'], {}, { input })).stderr, /Erase/);
    assert.equal(csv(await me.text(['export'])).length, left);
  }
});

it('deletes only what is past a retention that it could read, and only of that cluster', async () => {
  const kept = { 30: false, '365d': true, '2y': true, forever: true, '-1': true, 'a while': true, '$((9*9))': true };
  const me = user({}, { 'mock/scontrol': node('n1') });
  const file = `${me.home}/.local/share/cluster-widget/history.db`;
  me.configure(
    Object.keys(kept)
      .map((value, i) => `[c${i}]\nMOCK_DIR=~/mock\nHISTORY_DAYS=${value}\n`)
      .join(''),
  );
  await me.text(['record', '--once']);
  await sql(
    file,
    `UPDATE availability SET first = first - 60 * 86400, last = last - 60 * 86400;
    UPDATE marks SET at = at - 1 WHERE source = 'pruned'`,
  );
  await me.text(['record', '--once']);
  const withOld = await sql(
    file,
    `SELECT DISTINCT title FROM availability JOIN partitions ON partitions.id = partition
    JOIN clusters ON clusters.id = cluster WHERE last < ${now() - 86400} ORDER BY title`,
  );
  assert.deepEqual(
    withOld,
    Object.values(kept).flatMap((is, i) => (is ? [`c${i}`] : [])),
  );
});

it('makes the file private, once', async () => {
  const me = recorder();
  const mode = () => fs.statSync(me.file).mode & 0o777;
  await sql(me.file, read(`${root}/tests/history/version-1.sql`));
  fs.chmodSync(me.file, 0o644);
  await me.text(['record', '--once']);
  assert.equal(mode(), 0o600);
  fs.chmodSync(me.file, 0o644);
  await me.text(['record', '--once']);
  assert.equal(mode(), 0o644);

  fs.rmSync(me.file);
  await me.json([], { CLUSTER_STATUS_HISTORY: '1' });
  assert.equal(mode(), 0o600);
});

it('resets a damaged file by setting it aside', async () => {
  for (const damage of [(bytes) => bytes.fill(7), (bytes) => bytes.fill(7, 4096), (bytes) => bytes.subarray(0, 9000)]) {
    const me = recorder({ jobdetail: detail({ id: 7, submit: now() }) });
    await me.text(['record', '--once']);
    const damaged = damage(fs.readFileSync(me.file));
    fs.writeFileSync(me.file, damaged);
    assert.match((await me.run(['record', '--once'])).stderr, /record --reset/);

    const aside = (await me.text(['record', '--reset', '-y'])).match(/It is now (\S+),/)[1];
    assert.deepEqual(fs.readFileSync(aside), damaged);
    assert.equal((await me.json(['record', '--once', '--json'])).new_events, 2);
  }
});

it('follows a change of the config while it records', async (t) => {
  const me = user({}, { 'mock/scontrol': node('n1') });
  me.configure('MOCK_DIR=~/mock\nREFRESH_INTERVAL=200\nHISTORY_DB=~/first.db');
  const recording = during(t, me.run(['record']));
  await until('the recorder', () => /Recording/.test(recording.output.stderr));
  me.configure('MOCK_DIR=~/mock\nHISTORY_DB=~/second.db');
  await until('the change', () => /second.db/.test(recording.output.stderr), 5);
  await until(
    'a record',
    async () => (await sql(`${me.home}/second.db`, 'SELECT count(*) FROM partitions'))[0] === '2',
  );
});
