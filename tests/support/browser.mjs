// Chromium, and a page that hosts the card as Übersicht does: its Babel, React and emotion, and its way to run commands.
import babel from '@babel/core';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { chromium } from 'playwright-core';
import { binary, launch, read, root, write } from './cli.mjs';

const require = createRequire(import.meta.url);
const widget = `${root}/widgets/ubersicht/cluster-status.widget`;

export function openBrowser() {
  const places = process.env.PATH.split(':').flatMap((dir) => [`${dir}/chromium`, `${dir}/chromium-browser`]);
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? places.find(fs.existsSync) });
}

const compile = (file) =>
  babel.transformSync(read(file), {
    presets: [
      [require('@babel/preset-env'), { targets: 'last 4 Safari versions', modules: 'commonjs' }],
      [require('@babel/preset-react'), { pragma: 'html' }],
    ],
    plugins: [require('@babel/plugin-proposal-object-rest-spread'), require('babel-plugin-emotion')],
  }).code;

const sources = Object.fromEntries(
  ['index.jsx', ...fs.readdirSync(`${widget}/lib`).map((name) => `lib/${name}`)].map((name) => [
    name.replace('lib/', ''),
    compile(`${widget}/${name}`),
  ]),
);

// Runs in the page.
function host(sources) {
  const { React, ReactDOM, emotion, shell } = window;
  window.html = React.createElement;
  const loaded = { uebersicht: { React, run: shell } };
  const load = (path) => {
    const name = path.split('/').pop();
    if (!loaded[name]) new Function('exports', 'require', sources[name])((loaded[name] = {}), load);
    return loaded[name];
  };
  const card = load('index.jsx');
  const mount = document.body.appendChild(document.createElement('div'));
  mount.className = emotion.css`position: absolute; ${card.className}`;
  let state = card.initialState;
  const draw = () => ReactDOM.render(card.render(state, window.dispatch), mount);
  window.dispatch = (event) => ((state = card.updateState(event, state)), void draw());
  window.poll = () => shell(card.command).then((output) => window.dispatch({ type: 'UB/COMMAND_RAN', output }));
  draw();
}

/** The card of the user `me`, before its first run. `errors` collects what the page throws. */
export async function openCard(browser, me, options = {}) {
  write(
    `${me.home}/.config/cluster-widget/cluster-status.sh`,
    `#!/bin/sh\necho "$*" >>"$HOME/calls"\nexec '${binary}' $FLAGS "$@"\n`,
  );
  const page = await browser.newPage({ viewport: { width: 1440, height: 875 }, ...options });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await page.route('**/*', (route) =>
    route.fulfill({ contentType: 'text/html', body: '<!doctype html><meta charset=utf-8><body style="margin:0">' }),
  );
  await page.exposeFunction('shell', (input) =>
    launch(['bash'], { env: me.env, input }).then((result) => result.stdout + result.stderr),
  );
  async function start() {
    await page.goto('http://127.0.0.1/');
    for (const file of [
      'react/umd/react.production.min.js',
      'react-dom/umd/react-dom.production.min.js',
      'emotion/dist/emotion.umd.min.js',
    ])
      await page.addScriptTag({ path: require.resolve(file) });
    await page.evaluate(host, sources);
  }
  await start();
  const card = page.locator('.card');
  return { page, card, errors, start, poll: () => page.evaluate(() => window.poll()).then(() => card.innerText()) };
}
