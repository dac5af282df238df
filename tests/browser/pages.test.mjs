// SCREENSHOTS=DIR saves a picture of each page.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { openBrowser } from '../support/browser.mjs';
import { folder, node, user } from '../support/cli.mjs';
import { detail, now } from '../support/past.mjs';
import { addressOf, during } from '../support/servers.mjs';

const browser = await openBrowser();
after(() => browser.close());

async function serve(t, me, ...flags) {
  const url = await addressOf(during(t, me.run(['serve', '--port', '0', ...flags])));
  const page = await browser.newPage({ viewport: { width: 1320, height: 600 } });
  t.after(() => page.close());
  const trouble = [];
  page.on(
    'request',
    (request) =>
      [url, 'data:', 'file:'].some((start) => request.url().startsWith(start)) || trouble.push(request.url()),
  );
  page.on('console', (message) => trouble.push(message.text()));
  await page.goto(url);
  async function follow(name) {
    await page.getByRole('link', { name, exact: true }).click();
    await page.waitForLoadState();
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/page-${name}.png`, fullPage: true });
    return page.innerText('body');
  }
  return { url, page, follow, trouble };
}

it('shows every view of the demo, labelled as made up, with no outside resource', async (t) => {
  const { url, page, follow, trouble } = await serve(t, user(), '--demo');
  assert.match(await follow('Summary'), /18 of 96 GPUs[^]*scavenger[^]*made-up/);

  assert.match(await follow('Heat map'), /made up/);
  assert.equal(await page.locator('.gpu').count(), 118);
  await page.locator('.gpu').nth(5).hover();
  assert.match(
    await page.locator('.gpu:hover > title').textContent(),
    /gpu-a02 GPU 1.*\njob 123456 train_llm[^]*last 93.0% \(90–98%\)/,
  );
  await page.goto(`${url}heatmap?cols=4&key=0&size=300`);
  const corner = (index) => page.locator('.gpu').nth(index).boundingBox();
  assert.deepEqual(
    [await page.locator('.key').count(), (await page.locator('#heatmap').boundingBox()).width],
    [0, 300],
  );
  assert.ok(Math.abs((await corner(0)).x - (await corner(4)).x) < 3);

  assert.match(await follow('Availability'), /made up/);
  const line = await page.locator('.series').nth(1).getAttribute('d');
  assert.equal(line.match(/M/g).length, 2, 'the day without data is a gap');
  await page.getByLabel('gpus').fill('9');
  await page.getByRole('button').click();
  await page.waitForURL(/gpus=9/);
  assert.deepEqual(
    new Set((await page.locator('.hour').allTextContents()).map((text) => text.slice(11))),
    new Set(['free 0% of the time']),
  );

  assert.match(await follow('Job flow'), /made up[^]*mesh.sh by omar failed 5 times[^]*Dotted chart[^]*Batch windows/);
  await page.getByLabel('case').fill('workflow');
  await page.getByRole('button').click();
  await page.waitForURL(/case=workflow/);
  assert.match(await page.innerText('code'), /seq\(prepare.sh, train.sh, and\(/);
  assert.ok(await page.getByAltText('Petri net').evaluate((image) => image.naturalWidth > 100));
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'log.xes' }).click(),
  ]);
  assert.equal(download.suggestedFilename(), 'log.xes');
  assert.match(await follow('Events'), /COMPLETED/);
  assert.deepEqual(trouble, []);
});

it('keeps names as text on every page, and in the file of analyze -o', async (t) => {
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
  const { url, page, trouble } = await serve(t, me);
  for (const address of [
    ...['', 'heatmap?showall=1', 'availability', 'mining?case=account', 'events'].map((path) => url + path),
    `file://${me.home}/report.html`,
  ]) {
    await page.goto(address);
    assert.deepEqual(
      [(await page.textContent('main')).includes(name), await page.locator('#x').count()],
      [true, 0],
      address,
    );
  }
  assert.deepEqual(trouble, []);
});
