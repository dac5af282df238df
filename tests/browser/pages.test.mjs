// What all served pages share: the frame, errors, failures, and keeping up to date.
import assert from 'node:assert/strict';
import net from 'node:net';
import { after, it } from 'node:test';
import { openBrowser } from '../support/browser.mjs';
import { folder, node, root, until, user, write } from '../support/cli.mjs';
import { checkLooks, kPages, visitor } from '../support/pages.mjs';
import { detail, now, sql } from '../support/past.mjs';
import { during, get } from '../support/servers.mjs';

const browser = await openBrowser();
after(() => browser.close());

const kHistoryPages = ['availability', 'mining', 'events'];

// Runs in the page.
function setClockAhead(seconds) {
  const before = Date.now;
  Date.now = () => before() + seconds * 1000;
}

it('shows every page of the demo as made up, with its age, wide and narrow, light and dark', async (t) => {
  const { page, open, follow, status } = await visitor(t, browser, user(), '--demo');
  await open('');
  for (const name of ['Heat map', 'Availability', 'Job flow', 'Events', 'Summary']) {
    await follow(name);
    assert.equal(await page.innerText('[aria-label=Pages] [aria-current]'), name);
    assert.match(await status(), /Cluster read at \d\d:\d\d:\d\d UTC, \d+s ago[^]*made up/);
  }
  for (const path of ['?gpus=4&nodes=2', 'heatmap', 'availability?gpus=8', 'mining', 'events?rows=10']) {
    await open(path);
    await checkLooks(page, 1320, 'light');
    await checkLooks(page, 390, 'dark');
  }
});

it('shows the chosen cluster on every page, or all of them', async (t) => {
  const mock = (name, holder) =>
    folder({
      scontrol: node(name, 'State=MIXED GresUsed=gpu:a100:1'),
      jobdetail: detail({ id: 7, user: holder, node: name, submit: now() - 60, more: 'TRES=node=1,gres/gpu=1' }),
    });
  const me = user();
  me.configure(`[north]\nMOCK_DIR=${mock('n1', 'nora')}\n[south]\nMOCK_DIR=${mock('s1', 'sven')}\n`);
  await me.text(['record', '--once']);
  const { page, open, follow, press } = await visitor(t, browser, me);
  const current = () => page.innerText('[aria-label=Clusters] [aria-current]');

  await open('');
  for (const [choice, holders] of [
    ['south', ['sven']],
    ['All clusters', ['nora', 'sven']],
  ]) {
    await follow(choice);
    for (const name of ['Heat map', 'Availability', 'Job flow', 'Events', 'Summary']) {
      await follow(name);
      await press(name === 'Summary' ? 'Check' : 'Show');
      assert.equal(await current(), choice, name);
      if (name === 'Availability') {
        assert.equal(await page.locator('.week').count(), holders.length);
      } else {
        assert.deepEqual([...new Set((await page.innerText('main')).match(/nora|sven/g))].sort(), holders, name);
      }
    }
  }
  await checkLooks(page, 390, 'light');

  await open('heatmap');
  assert.deepEqual([await current(), await page.locator('.node').count()], ['north', 1]);
});

it('serves PBS and LSF side by side, also where a job has no known user', async (t) => {
  const captures = `${root}/tests/captures-pbs-lsf`;
  const me = user({ USER: '' });
  me.configure(`[pbs]\nMOCK_DIR=${captures}/openpbs-23.06-idle\n[lsf]\nMOCK_DIR=${captures}/lsf-10.1-assembled-busy\n`);
  const { page, open, type, enter, follow, panel } = await visitor(t, browser, me);
  await open('');
  await type('Time limit', '2h');
  await enter();
  assert.match(await page.innerText('#fit-answer'), /qsub .*walltime=2:00:00[^]*bsub .*-W 2:00/);
  await follow('Heat map');
  assert.match(await panel('Users').innerText(), /not known/);
  assert.doesNotMatch(await page.innerText('main'), /JOB_GPU_USAGE/);
  await checkLooks(page, 390, 'light');
});

it('puts an error beside its field, and lists the parameters for an unknown one', async (t) => {
  const { page, open, type, enter, field, errorAt, status } = await visitor(t, browser, user(), '--demo');
  await open('availability');
  await type('Days to look back', '0');
  await enter();
  assert.match(await errorAt('Days to look back'), /^Must be .* from 1 to 3650/);
  await checkLooks(page, 390, 'dark');

  for (const [path, label, said] of [
    ['?gpus=1&time=soon', 'Time limit', /soon/],
    ['?gpus=1&mem=lots', 'Memory on a node', /lots/],
    ['heatmap?cols=x', 'GPUs in a row', /whole number/],
    ['availability?partition=x', 'Partition', /Nothing is recorded for "x"/],
    ['availability?type=V100+32G&partition=h100', 'Partition', /No V100 32G is recorded in "h100"/],
    ['mining?noise=2&since=x', 'Noise', /from 0 to 1/],
    ['events?since=x', 'Submitted since', /a date such as/],
  ]) {
    assert.equal(await open(path), 400, path);
    assert.match(await errorAt(label), said);
    assert.ok(await field(label).isVisible(), path);
    assert.ok(path.includes(`=${await field(label).inputValue()}`), path);
  }

  assert.equal(await open('availability?gpu=2'), 400);
  assert.match(await status(), /gpu is not a parameter.* gpus, type, partition, days, onenode, cluster/);
  assert.equal(await open('nope'), 404);
  assert.ok(await page.getByRole('link', { name: 'Summary' }).isVisible());
});

it('tells on every page why the cluster cannot be read, and what to do', async (t) => {
  const ssh = '#!/bin/sh\necho "ssh: Could not resolve hostname hpc: Name or service not known" >&2\nexit 255\n';
  const me = user({ SSH_HOST: 'hpc' }, { 'bin/ssh': ssh });
  const { error, remedy } = await me.json();
  assert.ok(error && remedy);
  const { page, open, status } = await visitor(t, browser, me);
  for (const path of kPages) {
    await open(path);
    assert.equal(await page.innerText('.notice.failure'), `${error}\n\n${remedy}`, path);
    if (kHistoryPages.includes(path)) assert.match(await status(), /Nothing is recorded yet, and the cluster cannot/);
    await checkLooks(page, 390, 'dark');
  }
});

it('asks for a recorder only where none runs', async (t) => {
  const dir = folder({ scontrol: node('n1') });
  const me = user({ MOCK_DIR: dir, CLUSTER_STATUS_HISTORY_DB: `${dir}/history.db` });
  const { page, open, status } = await visitor(t, browser, me);
  for (const path of kHistoryPages) {
    await open(path);
    assert.match(await status(), /Nothing is recorded yet[^]*cluster-status record/);
  }
  await checkLooks(page, 1320, 'light');

  const recorder = during(t, me.run(['record']));
  await until('the recorder', () => /Recording/.test(recorder.output.stderr));
  for (const path of ['mining?case=job', 'events?rows=9']) {
    await open(path);
    assert.match(await status(), /The recorder is running, and has seen no job yet/);
    assert.doesNotMatch(await status(), /cluster-status record/);
  }

  recorder.child.kill('SIGKILL');
  await recorder;
  await sql(`${dir}/history.db`, 'UPDATE availability SET first = first - 7200, last = last - 7200');
  await open('availability?days=3');
  assert.match(await status(), /Nothing has been recorded for 2h, and no recorder of yours is running/);
  assert.match(await page.innerText('.age.old'), /History up to .*, 2h ago/);
});

it('names a damaged history, and still draws what does not need it', async (t) => {
  const dir = folder({
    scontrol: node('n1'),
    'history.db': 'not a database, but long enough to be read as one'.repeat(9),
  });
  const me = user({ MOCK_DIR: dir, CLUSTER_STATUS_HISTORY_DB: `${dir}/history.db` });
  const { page, open, status } = await visitor(t, browser, me);
  for (const path of [...kHistoryPages, 'heatmap']) {
    assert.equal(await open(path), path === 'heatmap' ? 200 : 500);
    assert.match(await status(), /history\.db[^]*record --reset/);
    assert.ok(await page.getByRole('link', { name: 'Summary' }).isVisible());
    await checkLooks(page, 390, 'light');
  }
  assert.equal(await page.locator('.gpu').count(), 4);
});

it('loads every other page while viewers wait for a Prometheus that hangs', async (t) => {
  const held = [];
  const prometheus = net.createServer((socket) => held.push(socket)).listen(0, '127.0.0.1');
  await until('the listener', () => prometheus.listening);
  const hangUp = () => (prometheus.close(), held.forEach((socket) => socket.destroy()));
  t.after(hangUp);
  const me = user({
    MOCK_DIR: folder({ scontrol: node('n1') }),
    CLUSTER_STATUS_PROMETHEUS_URL: `http://127.0.0.1:${prometheus.address().port}`,
  });
  const { url, page, open, status } = await visitor(t, browser, me);

  let answered = 0;
  const waiting = Array.from({ length: 20 }, () => get(`${url}heatmap`).finally(() => ++answered));
  await until('the question', () => held.length > 0);
  for (const path of ['', ...kHistoryPages, 'heatmap?key=0']) assert.equal(await open(path), 200);
  assert.match(await status(), /Prometheus cannot be read: it has not yet answered/);
  assert.deepEqual([await page.locator('.gpu').count(), answered, held.length], [4, 0, 1]);

  hangUp();
  for (const { body } of await Promise.all(waiting)) assert.match(body, /Prometheus cannot be read/);
});

it('keeps the place, the form and what is open, through an update and a reload', async (t) => {
  const nodes = (words) => Array.from({ length: 30 }, (_, i) => node(`n${i}`, `Partitions=p${i} ${words}`)).join('');
  const dir = folder({ scontrol: nodes('') });
  const { page, open, type, field, server, status } = await visitor(t, browser, user({ MOCK_DIR: dir }));
  await open('');
  await type('Time limit', '3h');
  await field('GPU type').selectOption('A100');
  await page.getByText('p7', { exact: true }).last().click();
  await page.mouse.wheel(0, 200);
  const view = async () => [
    await page.evaluate(() => scrollY),
    await field('Time limit').inputValue(),
    await field('GPU type').inputValue(),
    await page.locator('details[open]').allInnerTexts(),
  ];
  await until('the scroll', async () => (await view())[0] >= 200);
  const before = await view();
  assert.deepEqual(before.slice(1), ['3h', 'A100', ['p7']]);
  await page.reload();
  assert.deepEqual(await view(), before);

  await page.getByText('p7', { exact: true }).last().focus();
  const wait = (seconds) => page.evaluate(setClockAhead, seconds);
  write(`${dir}/scontrol`, nodes('State=MIXED GresUsed=gpu:a100:1'));
  await wait(16);
  await page.getByText('90 of 120 GPUs available').waitFor();
  assert.deepEqual(await view(), before);
  assert.equal(await page.evaluate(() => document.activeElement.textContent), 'p7');

  server.child.kill();
  await server;
  await wait(180);
  await page.getByRole('alert').waitFor();
  assert.match(await status(), /3m ago[^]*The server does not answer/);
  assert.equal(await page.locator('.age.old').count(), 1);
});

it('keeps names as text on every page, and in the files', async (t) => {
  const name = '"><b/id=x>&lt;';
  const jobdetail = detail({ id: 7, name, user: name, submit: now() - 60 }).replace(
    'Partition=gpu',
    `Partition=${name}`,
  );
  const me = user({
    CLUSTER_NAME: name,
    MOCK_DIR: folder({ scontrol: node('n1', `Partitions=${name} GresUsed=gpu:a100:1`), jobdetail }),
  });
  await me.text(['record', '--once']);
  await me.text(['analyze', '--case', 'account', '-o', 'report.html']);
  await me.text(['heatmap', '-o', 'map.html']);
  const { url, page } = await visitor(t, browser, me);
  const typed = encodeURIComponent(name);
  const paths = [
    ...kPages,
    'heatmap?showall=1&cols=2',
    `heatmap?search=${typed}`,
    `?type=${typed}&partition=${typed}&time=${typed}`,
    `?gpus=1&partition=${typed}`,
    `mining?case=account&user=${typed}`,
    `events?${typed}=1&cluster=${typed}x`,
  ];
  for (const address of [
    ...paths.map((path) => url + path),
    ...['report', 'map'].map((file) => `file://${me.home}/${file}.html`),
  ]) {
    await page.goto(address);
    assert.deepEqual(
      [(await page.textContent('main')).includes(name), await page.locator('#x').count()],
      [true, 0],
      address,
    );
  }
});
