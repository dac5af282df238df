// Draws docs/pictures/ from the demo: `tests/run pictures`.
import { binary, launch, root, succeed, until, user } from '../support/cli.mjs';
import { openBrowser, openCard } from '../support/browser.mjs';
import { addressOf } from '../support/servers.mjs';

const folder = `${root}/docs/pictures`;
const me = user({ FLAGS: '--demo', LC_ALL: 'C.UTF-8' });
const browser = await openBrowser();
const looks = { deviceScaleFactor: 2, colorScheme: 'dark' };

async function card() {
  const { page, card, poll } = await openCard(browser, me, looks);
  await page.addStyleTag({ content: 'html { height: 100%; background: linear-gradient(#27476e, #5b3a70) }' });
  await poll();
  const { x, y, width, height } = await card.boundingBox();
  const clip = { x: x - 16, y: y - 16, width: width + 32, height: height + 32 };
  await page.screenshot({ path: `${folder}/card.png`, clip });
}

// Runs in the page. tmux reduces what was drawn to text and colour codes.
function paint(screen) {
  const palette = ['#000', '#ff6b6b', '#5fd38d', '#f2c94c', '#6cb6ff', '#d2a8ff', '#56d4dd', '#fff'];
  const terminal = document.body.appendChild(document.createElement('pre'));
  terminal.style = `display: inline-block; margin: 0; padding: 18px; background: #16181d; color: #e6e6e6;
    font: 13px/1.35 'DejaVu Sans Mono', monospace`;
  let style = {};
  for (const piece of `0m${screen}`.split('\x1b[')) {
    const end = piece.indexOf('m');
    for (const code of piece.slice(0, end).split(';').map(Number)) {
      if (code === 0) style = {};
      if (code === 1) style.fontWeight = 'bold';
      if (code === 2) style.opacity = 0.6;
      if (code >= 30 && code <= 39) style.color = palette[code - 30] ?? '';
    }
    const span = terminal.appendChild(document.createElement('span'));
    span.textContent = piece.slice(end + 1);
    Object.assign(span.style, style);
  }
}

async function terminal() {
  const tmux = (...words) => succeed(launch(['tmux', '-S', `${me.home}/tmux`, ...words], { env: me.env }));
  await tmux('-u', 'new-session', '-d', '-x', '104', '-y', '25', binary, '--demo', '--watch');
  const screen = await until('the view', async () => {
    const text = await tmux('capture-pane', '-p', '-e');
    return text.includes('q quit') && text;
  }).finally(() => tmux('kill-server'));
  const page = await browser.newPage(looks);
  await page.evaluate(paint, screen.trimEnd());
  await page.locator('pre').screenshot({ path: `${folder}/terminal.png` });
}

async function servedPages() {
  const server = me.run(['serve', '--demo', '--port', '0']);
  try {
    const url = await addressOf(server);
    const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
    for (const [name, path] of Object.entries({ summary: '', heatmap: 'heatmap' })) {
      await page.goto(url + path);
      await page.screenshot({ path: `${folder}/${name}.png` });
    }
  } finally {
    server.child.kill();
  }
}

await Promise.all([card(), terminal(), servedPages()]).finally(() => browser.close());
