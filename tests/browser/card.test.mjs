// SCREENSHOTS=DIR saves a picture of each state.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { openBrowser, openCard } from '../support/browser.mjs';
import { folder, lines, node, read, root, until, user, write } from '../support/cli.mjs';

const browser = await openBrowser();
after(() => browser.close());

async function open(t, env, files, options) {
  const me = user(env, files);
  const opened = await openCard(browser, me, options);
  t.after(async () => {
    if (process.env.SCREENSHOTS)
      await opened.card.screenshot({
        path: `${process.env.SCREENSHOTS}/${t.name.replace(/\W+/g, '-').slice(0, 30)}.png`,
      });
    await opened.page.close();
  });
  return { ...opened, calls: () => lines(read(`${me.home}/calls`)), home: me.home };
}

it('is loading at first', async (t) => assert.match(await (await open(t)).card.innerText(), /Asking the cluster/));

it('names the one setting on the first run', async (t) => {
  const text = await (await open(t)).poll();
  assert.match(text, /One setting[^]*SSH_HOST is not set/);
  assert.doesNotMatch(text, /\b0 of|VPN/);
});

const click = (page, text) => page.locator('button', { hasText: text }).first().click();

it('draws the demo with jobs before types, and a clock that ticks', async (t) => {
  const { poll, page, errors } = await open(t, { FLAGS: '--demo' });
  const text = await poll();
  assert.match(text, /18 of 96 GPUs available[^]*sweep\s+4 of 8 failed[^]*train_llm[^]*H100 80G\s+4\/24[^]*MIG 10G/);
  assert.doesNotMatch(text, /VPN|scavenger|nvidia_/);
  const first = await page.locator('.clock').first().innerText();
  assert.match(first, /^3:11:\d\d$/);
  await until('a tick', async () => (await page.locator('.clock').first().innerText()) > first);
  assert.deepEqual(errors, []);
});

it('opens rows on demand, keeps them open, and stays short with nodes', async (t) => {
  const { poll, page, card } = await open(t, { FLAGS: '--demo', SHOW_NODES: '1' });
  await poll();
  assert.ok((await card.boundingBox()).height < 650);
  for (const row of ['train_llm', 'H100 80G', 'Nodes (', 'gpu-a08']) await click(page, row);
  const text = await poll();
  assert.match(text, /GPU2\s+52.6\/80 GB · 98%[^]*scavenger\s+preemptible · 4\/24[^]*fan replacement/);
  assert.equal(text.match(/gpu-a08/g).length, 1);
  assert.ok(await card.evaluate((element) => element.scrollWidth <= element.clientWidth));
});

it('says how long the cards stay free', async (t) => {
  const { poll } = await open(t, { MOCK_DIR: `${root}/tests/rules/planned-short-job`, PARTITIONS: 'h100' });
  // The later of the two nodes' first plans is 35 hours and 57 minutes off.
  assert.match(await poll(), /for up to[^]*5\/16\s+\d\s+1d 11h/);
});

it('is dark and Chinese, with CPUs', async (t) => {
  const { poll, card, page } = await open(
    t,
    { FLAGS: '--demo', UI_LANG: 'zh', GPU_ONLY: '0' },
    {},
    { colorScheme: 'dark' },
  );
  assert.match(await poll(), /96 块 GPU 可用[^]*我的作业/);
  await click(page, '分区（');
  assert.match(await card.innerText(), /cpu\s+160\/256/);
  assert.equal(await card.evaluate((element) => getComputedStyle(element).color), 'rgb(242, 242, 247)');
});

it('fills a bar with the available cards, and explains the blocked ones', async (t) => {
  const { poll, page } = await open(t, {
    MOCK_DIR: folder({ scontrol: node('n1', 'GresUsed=gpu:a100:2') + node('n2', 'State=IDLE+RESERVED') }),
  });
  assert.match(await poll(), /2\/8[^]*Idle, but not available: 4 reserved/);
  assert.equal(
    await page
      .locator('.bar i')
      .first()
      .evaluate((part) => part.style.width),
    '25%',
  );
});

it('warns of a card that is held and idle, and not of a full one', async (t) => {
  const files = {
    scontrol: node('n1'),
    jobs: '7|full|gpu|1:00:00|9:00:00|n1|gres/gpu:1\n8|idle|gpu|1:00:00|9:00:00|n1|gres/gpu:1\n',
    jobgpu: '7, 0, A100, 81000, 81920, 100\n8, 0, A100, 400, 81920, 0\n',
  };
  const { poll, page } = await open(t, { MOCK_DIR: folder(files), JOB_GPU_USAGE: '1' });
  assert.match(await poll(), /!\s+idle[^]*its GPU sits idle[^]*●\s+full[^]*100% busy/);
  for (const row of ['idle', 'full']) await click(page, row);
  assert.deepEqual(await page.locator('.details .bar').evaluateAll((bars) => bars.map((bar) => bar.classList[2])), [
    'warn',
    'good',
  ]);
});

it('dims stale data, and connects the VPN on a click', async (t) => {
  const dir = folder({ scontrol: node('n1'), vpn_state: 'EXITING' });
  const { poll, page, calls, card } = await open(t, { MOCK_DIR: dir, TB_CONFIG: 'Uni' });
  const text = await poll();
  assert.match(text, /Choose Connect VPN[^]*Data is \d+s old/);
  assert.equal(text.match(/not connected/g).length, 1);
  assert.equal(await page.locator('.body').evaluate((element) => getComputedStyle(element).opacity), '0.45');
  write(`${dir}/vpn_state`, 'CONNECTED');
  await page.getByRole('button', { name: 'Connect VPN' }).click();
  await until('the change', async () => /VPN connected/.test(await card.innerText()));
  write(`${dir}/scontrol`, node('n1') + node('n2'));
  await page.getByRole('button', { name: 'Refresh' }).click();
  await until('the refresh', async () => /8 of 8/.test(await card.innerText()));
  assert.deepEqual(calls(), ['--brief', '--connect', '--brief', '--brief --refresh']);
  assert.equal(await page.locator('.stale').count(), 0);
});

it('turns stale when its command has stopped running', async (t) => {
  const { poll, page, card } = await open(t, { FLAGS: '--demo' });
  await poll();
  await page.evaluate((later) => void (Date.now = () => later), Date.now() + 7300_000);
  await until('the age', async () => /Data is 2h old[^]*$/.test(await card.innerText()));
  assert.equal(await page.locator('.clock').first().innerText(), '3:11:06');
});

it('is not stale between two refreshes of a long interval', async (t) => {
  const { poll, page, card } = await open(t, { MOCK_DIR: `${root}/mock`, CLUSTER_STATUS_REFRESH_INTERVAL: '600' });
  await poll();
  const start = Date.now();
  const wait = (seconds) => page.evaluate((later) => void (Date.now = () => later), start + seconds * 1000);

  await wait(590);
  await until('the clock to run on', async () => /^1:33:/.test(await page.locator('.clock').first().innerText()));
  assert.equal(await page.locator('.stale').count(), 0);
  await wait(730);
  await until('the age', async () => /Data is 12m old/.test(await card.innerText()));
});

it('shows an error with its remedy, and offers to sign in', async (t) => {
  const files = { 'bin/open': '#!/bin/sh\ncat "$3" >"$HOME/opened"' };
  const { poll, page, home } = await open(t, { SSH_HOST: 'localhost', CLUSTER_STATUS_SSH_ATTACH_ONLY: '1' }, files);
  assert.match(await poll(), /No connection to localhost is open\s+Run: cluster-status login/);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await until('Terminal', () => / login\n/.test(read(`${home}/opened`)));
});

it('shows several clusters, and names as text', async (t) => {
  const name = '<img src=x onerror=alert(1)>';
  const dir = folder({ scontrol: node('n1'), jobs: `7|${name}|gpu|0:05|1:00|n1|N/A\n` });
  const { poll, page } = await open(
    t,
    {},
    { '.config/cluster-widget/config': `[one]\nMOCK_DIR=${dir}\n[two]\nMOCK_DIR=${root}/none\n` },
  );
  assert.ok((await poll()).replaceAll('\n', '').includes(name));
  assert.deepEqual(
    [await page.locator('.title').allInnerTexts(), await page.locator('img').count()],
    [['one', 'two'], 0],
  );
});

it("takes the old card's place, is dragged, remembers, and resets", async (t) => {
  const { page, card, start } = await open(t);
  const place = async () => Object.values(await card.boundingBox()).slice(0, 2);
  await page.evaluate(() => localStorage.setItem('cluster-queue-pos', '{"x":300,"y":200}'));
  await start();
  assert.deepEqual(await place(), [300, 200]);
  await page.mouse.move(310, 210);
  await page.mouse.down();
  await page.mouse.move(410, 260, { steps: 3 });
  await page.mouse.up();
  await page.mouse.move(0, 0);
  await start();
  assert.deepEqual(await place(), [400, 250]);
  await card.dblclick();
  await start();
  const home = [page.viewportSize().width - (await card.boundingBox()).width - 24, 24];
  assert.deepEqual(await place(), home);
  await page.mouse.move(home[0] + 10, 34);
  await page.mouse.down();
  await page.mouse.move(home[0] - 90, 84, { steps: 3 });
  await page.mouse.up();
  assert.deepEqual(await place(), [home[0] - 100, 74]);
});

it('fits 30 partitions and 200 jobs on a laptop without scrolling', async (t) => {
  const count = (length, line) => Array.from({ length }, (_, i) => line(i)).join('');
  const scontrol = count(30, (i) => node(`n${i}`, `Partitions=partition-${i} GresUsed=gpu:a100:${i % 5}`));
  const jobs = count(200, (i) => `${i + 1}|${'long_name_'.repeat(9)}|partition-1|0:05|1:00|n1|N/A\n`);
  const { poll, card, page } = await open(t, { MOCK_DIR: folder({ scontrol, jobs }) });
  assert.match(await poll(), /and 194 more[^]*Partitions \(30\)/);
  assert.deepEqual(
    await card.evaluate((box) => [box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth]),
    [0, 0],
  );
  for (const row of ['and 194 more', 'Partitions (']) await click(page, row);
  assert.match(await card.innerText(), /100 more: see cluster-status jobs[^]*partition-29/);
});

it('never throws, whatever the output, and recovers', async (t) => {
  const { page, poll, card } = await open(t, { FLAGS: '--demo' });
  const good = await user().json(['--demo']);
  delete good.clusters;
  const damaged = Object.keys(good).flatMap((key) =>
    [null, {}, [null], 'x'].map((value) => JSON.stringify({ ...good, [key]: value })),
  );
  for (const output of [
    undefined,
    '',
    'null',
    '[]',
    '{"clusters":[null]}',
    '{"partitions":[',
    'bash: not found',
    ...damaged,
  ]) {
    await page.evaluate((output) => window.dispatch({ type: 'UB/COMMAND_RAN', output }), output);
    assert.match(await card.innerText(), /gave no answer|Refresh/);
  }
  assert.match(await poll(), /18 of 96/);
});
