// The served pages in Chromium, as a visitor uses them.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { addressOf, during } from './servers.mjs';

const axeSource = createRequire(import.meta.url)('axe-core').source;

export const kPages = ['', 'heatmap', 'availability', 'mining', 'events'];

/**
 * Starts `serve` as that user, and opens a tab on no page yet. The test fails if the tab loads anything from elsewhere,
 * or a script of it fails.
 */
export async function visitor(t, browser, me, ...flags) {
  const server = during(t, me.run(['serve', '--port', '0', ...flags]));
  const url = await addressOf(server);
  const page = await browser.newPage({ viewport: { width: 1320, height: 700 }, locale: 'en-US' });
  const trouble = [];
  page.on('request', (request) => {
    if (![url, 'data:', 'file:'].some((start) => request.url().startsWith(start))) trouble.push(request.url());
  });
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => /Failed to load resource/.test(message.text()) || trouble.push(message.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(trouble, []);
  });

  async function leadsOn(action) {
    await Promise.all([page.waitForEvent('load'), action()]);
  }
  const panel = (heading) => page.locator('.panel', { has: page.locator('h2', { hasText: heading }) });
  const field = (label) => page.getByLabel(label, { exact: true });
  return {
    server,
    url,
    page,
    panel,
    field,
    open: async (path) => (await page.goto(url + path)).status(),
    /** Without the server's address. */
    path: () => page.url().slice(url.length),
    follow: (name, within = page) => leadsOn(() => within.getByRole('link', { name, exact: true }).first().click()),
    press: (button) => leadsOn(() => page.getByRole('button', { name: button }).click()),
    enter: () => leadsOn(() => page.keyboard.press('Enter')),
    async type(label, text) {
      await field(label).click({ position: { x: 12, y: 12 } });
      await page.keyboard.press('ControlOrMeta+A');
      await page.keyboard.type(text);
    },
    choices: (label) => field(label).locator('option').allTextContents(),
    errorAt: (label) =>
      page
        .locator('.field', { has: field(label) })
        .locator('.error')
        .innerText(),
    status: () => page.innerText('#status'),
    rows: (heading) =>
      panel(heading)
        .locator('tbody tr')
        .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))),
  };
}

/** No serious fault by axe-core, and nothing that makes the page scroll sideways. */
export async function checkLooks(page, width, colorScheme) {
  await page.setViewportSize({ width, height: 700 });
  await page.emulateMedia({ colorScheme });
  await page.evaluate(axeSource);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
  const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
  const where = `${page.url()} at ${width} px, ${colorScheme}`;
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    [],
    where,
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, where);
}
