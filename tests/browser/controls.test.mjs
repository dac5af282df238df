// Each served page's own controls, by mouse and keyboard, mostly on a full cluster of 480 GPUs.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { openBrowser } from '../support/browser.mjs';
import { busySite, kIdleJobs, kUsers } from '../support/busy_site.mjs';
import { folder, node, read, user } from '../support/cli.mjs';
import { checkLooks, visitor } from '../support/pages.mjs';
import { detail, now } from '../support/past.mjs';

const browser = await openBrowser();
after(() => browser.close());

const site = await busySite();
const cardsOf = (name) => site.jobs.filter((job) => job.user === name).reduce((sum, job) => sum + job.cards, 0);

/** A line of the mock file `sacct`, for a job of alice's that ran for a minute. */
function ended({ id, state = 'COMPLETED', submit, account = 'physics' }) {
  const who = ['gpu', 'alice', 'lab', account, 'normal'];
  const times = [submit, submit + 1, submit + 61, '00:01:00', '01:00:00'];
  const rest = ['n1', state === 'FAILED' ? '1:0' : '0:0', 'cpu=1,node=1', '', '', '/home/alice', `step${id}`];
  return `${[id, id, state, ...who, ...times, ...rest].join('\x1f')}\n`;
}

async function withEndedJobs(jobs) {
  const me = user({ MOCK_DIR: folder({ scontrol: node('n1'), sacct: jobs.map(ended).join('') }) });
  await me.text(['record', '--once']);
  return me;
}

it('answers where a job fits, and who holds the rest', async (t) => {
  const { page, open, type, enter, press, follow, field, choices, rows, path } = await visitor(t, browser, site);
  const answer = () => page.innerText('#fit-answer');
  await open('');
  assert.match(await page.innerText('#glance'), /8 of 480 GPUs available/);
  assert.deepEqual(
    [await choices('GPU type'), await choices('Partition')],
    [
      ['Any', 'H100', 'A100', 'L40S 48G'],
      ['Any', 'gpu', 'large'],
    ],
  );

  await press('Check');
  assert.match(await answer(), /^Fits now/);
  await type('GPUs on a node', '6');
  await page.keyboard.press('Tab');
  await page.keyboard.type('L40');
  await page.keyboard.press('Tab');
  await page.keyboard.type('4h');
  await enter();
  assert.equal(path(), '?gpus=6&type=L40S+48G&time=4h#fit');
  assert.match(await answer(), /^Fits now[^]*room on l16[^]*--gres=gpu:l40s:6 --time=4:00:00/);
  await field('GPU type').selectOption('H100');
  await press('Check');
  assert.match(await answer(), /^Does not fit now/);

  const held = async () =>
    Object.fromEntries((await rows('Who holds')).map(([name, count]) => [name.split(' ')[0], Number(count)]));
  assert.deepEqual(await held(), Object.fromEntries(kUsers.map((name) => [name, cardsOf(name)])));
  await follow('By account');
  assert.equal(
    (await held()).physics,
    ['alice', 'alex', 'alina', 'al'].map(cardsOf).reduce((a, b) => a + b),
  );
  assert.equal(await field('GPU type').inputValue(), 'H100');
  await follow('By user');
  await follow('wei');
  assert.equal(path(), 'heatmap?search=wei');
});

it('never reads a file that the fit form names', async (t) => {
  const me = user({ MOCK_DIR: folder({ scontrol: node('n1') }) }, { 'job.sh': '#!/bin/sh\n#SBATCH -p hidden-words\n' });
  const { page, open } = await visitor(t, browser, me);
  for (const name of ['gpus', 'type', 'time', 'partition', 'account', 'mem', 'cpus', 'nodes', 'vram']) {
    for (const value of ['job.sh', '1 job.sh']) {
      await open(`?${new URLSearchParams({ [name]: value })}`);
      assert.doesNotMatch(await page.content(), /hidden-words/);
    }
  }
});

it('draws each node whole, named and readable, at any width', async (t) => {
  const { page, open } = await visitor(t, browser, site);
  await open('heatmap');
  assert.deepEqual(await page.locator('#heatmap h3').allInnerTexts(), [
    'H100 20 nodes, 160 of 160 GPUs held',
    'A100 56 nodes, 222 of 224 GPUs held',
    'L40S 48G 16 nodes, 90 of 96 GPUs held',
  ]);
  for (const [width, scheme] of [
    [1320, 'dark'],
    [390, 'light'],
  ]) {
    await checkLooks(page, width, scheme);
    const trays = await page.locator('.tray').evaluateAll((all) =>
      all.map((tray) => {
        const boxes = [...tray.querySelectorAll('.gpu > rect:first-of-type')].map((square) =>
          square.getBoundingClientRect(),
        );
        return [tray.firstChild.textContent, boxes.length, new Set(boxes.map(({ y }) => y)).size, boxes[0].width >= 30];
      }),
    );
    assert.deepEqual(
      trays,
      site.nodes.map(({ name, cards }) => [name, cards, 1, true]),
    );
    assert.ok((await page.locator('.key svg').last().boundingBox()).width >= 18);
  }
  const tags = await page.locator('defs g[id^=u]').allTextContents();
  assert.equal(new Set(tags).size, kUsers.length);
});

it('lists who holds idle GPUs, and searches for a user, a job or a node', async (t) => {
  const { page, open, type, enter, follow, panel, path, rows } = await visitor(t, browser, site);
  await open('heatmap');
  assert.match(await panel('Held but idle').innerText(), /14 of 472 measured GPUs/);
  assert.deepEqual(await page.locator('.idle-user h3').allInnerTexts(), ['wei\n8 GPUs', 'alex\n6 GPUs']);
  assert.deepEqual(
    await page.locator('.idle-job a').allInnerTexts(),
    kIdleJobs.map(({ id }) => String(id)),
  );

  const found = () => page.locator('.gpu:not([opacity])').count();
  await follow('9003');
  assert.deepEqual([path(), await found(), await page.locator('.gpu').count()], ['heatmap?search=9003', 2, 4]);
  assert.deepEqual((await rows('What was found'))[1], ['a10', '1', '9003', 'run9003', 'alex', '0%', '0%', '0%']);
  await page.locator('.gpu').first().hover();
  assert.match(await page.locator('.gpu:hover > title').textContent(), /a10 GPU 0.*\njob 9003 run9003 by alex/);

  for (const [text, count] of [
    ['AL', cardsOf('al')],
    ['jo.', cardsOf('jo.smith') + cardsOf('jo.park')],
    ['a1', 4],
    ['l40s', 96],
    ['nobody', 0],
  ]) {
    await type('Search', text);
    await enter();
    assert.equal(await found(), count, text);
  }
  assert.match(await page.innerText('#results'), /No node, type of GPU, running job or user/);
});

it('has a control for each parameter of the map, and keeps the meaning of its addresses', async (t) => {
  const { page, open, type, press, field, path } = await visitor(t, browser, site);
  await open('heatmap?showjob&search=h2');
  assert.ok(await field('Label the jobs').isChecked());
  await field('Label the jobs').uncheck();
  await page.getByText('More options').click();
  await field('Key').uncheck();
  await type('GPUs in a row', '4');
  await press('Show');
  assert.equal(path(), 'heatmap?search=h2&cols=4&key=0');
  assert.ok(await field('Key').isVisible());
  const corner = (index) => page.locator('.gpu > rect:first-of-type').nth(index).boundingBox();
  assert.deepEqual([await page.locator('.key').count(), (await corner(4)).x], [0, (await corner(0)).x]);

  await open('heatmap?cols=4&size=300&search=h2');
  await press('Show');
  assert.equal((await page.locator('#heatmap').boundingBox()).width, 300);

  await open('heatmap?nope=1');
  const known = (await page.innerText('.notice.failure')).split('It takes: ')[1].split(', ');
  const controls = await page.locator('[data-usual]').evaluateAll((all) => all.map(({ name }) => name));
  assert.deepEqual(
    known.filter((name) => !controls.includes(name)),
    ['mode', 'cluster'],
  );
});

it('says how to get utilisation, and calls no GPU idle, where nothing measures', async (t) => {
  const files = { scontrol: node('n1', 'GresUsed=gpu:a100:1'), jobdetail: detail({ id: 7, submit: now() - 3600 }) };
  const { open, panel } = await visitor(t, browser, user({ MOCK_DIR: folder(files) }));
  await open('heatmap');
  assert.match(await panel('Held but idle').innerText(), /This is not known[^]*PROMETHEUS_URL[^]*GPU_DETAIL=1/);
});

it('names the best hours for a type of GPU, in its time zone', async (t) => {
  const inTokyo = { run: (args) => site.run(args, { TZ: 'JST-9' }) };
  const { page, open, type, press, follow, field, choices, panel, path } = await visitor(t, browser, inTokyo);
  const verdict = () => page.innerText('.lead');
  await open('availability');
  assert.match(await verdict(), /^1 GPU was free for 100% of the recorded time. No recorded hour was better/);
  assert.deepEqual(
    [await choices('GPU type'), await choices('Partition')],
    [
      ['Any', 'H100', 'A100'],
      ['Any', 'gpu', 'large'],
    ],
  );

  await type('GPUs', '4');
  await field('GPU type').selectOption('H100');
  await press('Show');
  assert.equal(path(), 'availability?gpus=4&type=H100');
  assert.equal(
    await verdict(),
    '4 H100 GPUs were free on one node for 2% of the recorded time. The best hours (JST) were Sat 11:00 to 15:00, at 100%.',
  );
  assert.match(await panel('By hour').innerText(), /never[^]*to 100%[^]*JST \(UTC\+09:00\)/);
  const colourOf = (selector) =>
    page
      .locator(selector)
      .first()
      .evaluate((mark) => getComputedStyle(mark).backgroundColor);
  assert.equal(await colourOf('[title^="Sat 11:00"]'), await colourOf('.scale li:has-text("to 100%") i'));
  assert.equal(await colourOf('[title^="Sat 10:00"]'), await colourOf('.scale li:has-text("never") i'));
  assert.notEqual(await colourOf('[title^="Sat 10:00"]'), await colourOf('[title^="Sat 11:00"]'));

  await follow('A100');
  assert.match(await verdict(), /^4 A100 GPUs were free on one node for 0%/);
  await open('availability?gpus=10');
  await field('On one node').uncheck();
  await press('Show');
  assert.match(await verdict(), /^10 GPUs were free for 2%/);
  await open('availability?type=h100&partition=large');
  assert.match(await verdict(), /^1 H100 GPU was free in partition large for 2%/);
});

it('filters the job flow by lists and dates, and says so', async (t) => {
  const { page, open, press, field, choices, panel, path } = await visitor(t, browser, site);
  await open('mining');
  assert.deepEqual(await choices('User'), ['Any', ...kUsers.toSorted()]);
  assert.deepEqual(await choices('Account'), ['Any', 'biology', 'physics']);

  const today = new Date().toISOString().slice(0, 10);
  await field('User').selectOption('alex');
  await field('Submitted before').click({ position: { x: 16, y: 16 } });
  await page.keyboard.type(today.replace(/(....)-(..)-(..)/, '$2$3$1'));
  await press('Show');
  assert.equal(path(), `mining?until=${today}&user=alex`);
  const earlier = site.jobs.filter((job) => job.user === 'alex' && job.start - 60 < Date.parse(today) / 1000);
  const filter = `user alex; submitted before ${today} 00:00 UTC, so that day is left out`;
  assert.match(await panel('Summary').innerText(), new RegExp(`Filter\\s+${filter}[^]*Jobs\\s+${earlier.length} in`));
  assert.ok((await site.text(['analyze', '--user', 'alex', '--until', today])).includes(filter));

  await open('mining?since=7d&user=alex,wei');
  await press('Show');
  assert.equal(path(), 'mining?since=7d&user=alex%2Cwei');
  await open('mining?user=nobody');
  assert.equal(await page.innerText('#results'), 'No recorded job matches: user nobody.');
});

it('keeps pseudonyms through the form, the links and the downloads', async (t) => {
  const { page, open, press, follow, field } = await visitor(t, browser, site);
  const realNames = /alex|jo\.smith|physics|run9001/;
  await open('mining');
  assert.match(await page.content(), realNames);
  await field('Pseudonyms').check();
  for (const step of [
    () => press('Show'),
    () => press('Show'),
    () => follow('Events'),
    () => press('Show'),
    () => follow('Job flow'),
  ]) {
    await step();
    assert.match(await page.innerText('#results'), /user\d/);
    assert.doesNotMatch(await page.content(), realNames);
  }
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'log.csv' }).click(),
  ]);
  assert.match(read(await download.path()), /account1/);
  assert.doesNotMatch(read(await download.path()), realNames);

  await open('mining?pseudonyms=1&user=alex');
  assert.match(await page.innerText('#results'), /Filter\s+1 chosen user/);
  assert.doesNotMatch(await page.innerText('#results'), realNames);
});

it('draws the model of dependent jobs', async (t) => {
  const { page, open, press, field } = await visitor(t, browser, user(), '--demo');
  await open('mining');
  await page.getByText('More options').click();
  await field('A case is').selectOption('Dependent jobs');
  await press('Show');
  assert.match(await page.innerText('code'), /seq\(prepare.sh, train.sh, and\(/);
  assert.ok(await page.getByAltText('Petri net').evaluate((image) => image.naturalWidth > 100));
});

it('lists the one job that failed among many that ended later', async (t) => {
  const later = Array.from({ length: 300 }, (_, i) => ({ id: 2 + i, submit: now() - 7000 + 10 * i }));
  const me = await withEndedJobs([{ id: 1, state: 'FAILED', submit: now() - 9000 }, ...later]);
  const { page, open, press, field, panel, rows } = await visitor(t, browser, me);
  await open('');
  assert.match(await panel('My jobs').innerText(), /step1\s+1\s+failed/);
  for (const path of ['mining', 'events']) {
    await open(path);
    assert.deepEqual(
      (await rows('Jobs that failed (1)')).map((row) => row.slice(1, 3)),
      [['1', 'FAILED']],
    );
  }
  assert.equal((await rows('Changes of state (the latest 200 of 903)')).length, 200);
  await page.getByText('More options').click();
  await field('New state').selectOption('FAILED');
  await press('Show');
  assert.equal((await rows('Changes of state (1)')).length, 1);
});

it('counts every batch, and opens the rest on a click', async (t) => {
  const jobs = Array.from({ length: 50 }, (_, i) => ({ id: 1 + i, submit: now() - 600, account: `group${i % 25}` }));
  const me = await withEndedJobs(jobs);
  const { page, open, panel } = await visitor(t, browser, me);
  await open('mining?batch-size=2');
  const shown = () => panel('Batch windows (25)').locator('tbody tr:visible').count();
  assert.equal(await shown(), 10);
  await page.getByText('15 more batches').click();
  assert.equal(await shown(), 25);
  assert.match(await me.text(['analyze', '--batch-size', '2']), /Batches \(the latest 20 of 25\)/);
});
