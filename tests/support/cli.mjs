// Runs the real binary, in a scratch home and with nothing of the caller's environment.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export { sleep };
export const root = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');
export const binary = path.resolve(process.env.CLUSTER_STATUS_BINARY ?? `${root}/build/cluster-status`);
export const scratchRoot = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cs')));
fs.chmodSync(scratchRoot, 0o755);
process.on('exit', () => fs.rmSync(scratchRoot, { recursive: true, force: true }));

export const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
export const lines = (text) => text.split('\n').filter(Boolean);
export const named = (list, name) => list.find((item) => item.name === name);
export const pick = (object, ...keys) => keys.map((key) => object[key]);

/** Text that starts with #! becomes a program. */
export function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  if (String(text).startsWith('#!')) fs.chmodSync(file, 0o755);
  return file;
}

export function folder(files = {}) {
  const dir = fs.mkdtempSync(`${scratchRoot}/`);
  fs.chmodSync(dir, 0o755);
  for (const [name, text] of Object.entries(files)) write(`${dir}/${name}`, text);
  return dir;
}

/** A promise of {status, stdout, stderr, ms}, with the `child` and its `output` so far. */
export function launch(argv, { input, ...options } = {}) {
  const began = Date.now();
  const child = spawn(argv[0], argv.slice(1), options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  const done = new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (status, signal) => resolve({ ...output, status: status ?? signal, ms: Date.now() - began }));
  });
  return Object.assign(done, { child, output });
}

export async function succeed(running) {
  const result = await running;
  assert.equal(result.status, 0, result.stderr + result.stdout);
  return result.stdout;
}

/** What the first three modes promise, whatever goes wrong. */
export async function quietly(running) {
  const result = await running;
  assert.deepEqual([result.status, result.stderr], [0, '']);
  return result.stdout;
}

/** A user with `files` in their home; `bin/` there is first on the PATH. */
export function user(env = {}, files = {}) {
  // A Mac's own settings would choose the language, and name its real plugin folder.
  const noSettings = process.platform === 'darwin' ? { 'bin/defaults': '#!/bin/sh\nexit 1' } : {};
  const home = folder({ ...noSettings, ...files });
  const base = {
    PATH: `${home}/bin:${process.env.PATH}`,
    HOME: home,
    USER: 'alice',
    TZ: 'UTC',
    LANG: 'C.UTF-8',
    ...env,
  };
  const run = (args = [], more = {}, options = {}) =>
    launch([binary, ...args], { env: { ...base, ...more }, cwd: home, ...options });
  return {
    home,
    env: base,
    run,
    configure: (text) => write(`${home}/.config/cluster-widget/config`, text),
    text: (args, more) => succeed(run(args, more)),
    json: async (args = [], more = {}) => JSON.parse(await (args.length ? succeed : quietly)(run(args, more))),
  };
}

export async function until(what, check, seconds = 40) {
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(100)) {
    const value = await check();
    if (value) return value;
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** The same numbers for the same seed. */
export function random(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return { below, chance: (percent) => below(100) < percent, one: (...list) => list[below(list.length)] };
}

export function node(name, words = '') {
  return `NodeName=${name} ${words} CPUAlloc=0 CPUTot=8 Gres=gpu:a100:4 GresUsed=gpu:a100:0 RealMemory=16000 AllocMem=0 FreeMem=15000 State=IDLE Partitions=gpu\n`;
}
