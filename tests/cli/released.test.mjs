// What has been released keeps working. tests/released/ has the list of promises, and files that a release wrote.
// RECORD_RELEASE=1 adds this binary's promises to the list; none is ever taken out.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { lines, read, root, user, write } from '../support/cli.mjs';
import { addressOf, during, get } from '../support/servers.mjs';

const released = `${root}/tests/released`;
const me = user({ USER: 'testuser', UI_LANG: 'en', SHOW_NODES: '1' }, { 'bin/ssh': '#!/bin/sh\nexit 255\n' });

const COMMANDS = [
  '',
  'fit',
  'jobs',
  'doctor',
  'login',
  'capture',
  'record',
  'heatmap',
  'serve',
  'export',
  'analyze',
  'agent',
  'dcgm prolog',
  'dcgm epilog',
  'dcgm report',
];
// MOCK stands for the release's own mock folder, so that the demo is free to change.
const DOCUMENTS = [
  'MOCK',
  'MOCK jobs --json',
  'MOCK jobs 123456 --json',
  'MOCK fit a100:4 --json',
  'MOCK fit a100:9 --json',
  '--demo doctor --json',
  '--demo analyze --json',
  'agent --once',
];
const CALLS = [
  '',
  '--swiftbar',
  '--swiftbar-stream',
  '--plain',
  '--version',
  '--no-such-flag',
  'fit 1',
  'jobs',
  'MOCK fit 8',
  'MOCK fit 9',
  'MOCK fit --gres=gpu:2 -t 10 -c 2',
  'MOCK jobs 1',
  '--demo heatmap --mode svg --cols all',
  '--demo export --format ocel',
  '--demo analyze --case workflow',
  '--demo --connect',
];
const ROUTES = [
  '/',
  '/status.json',
  '/heatmap?mode=svg&cols=8&showall=1',
  '/availability?gpus=2&onenode=1&days=7',
  '/mining?case=workflow&noise=0',
  '/mining.json',
  '/events',
  '/log.csv',
  '/log.xes',
  '/log.ocel.json',
  '/net.pnml',
];
const OBJECTS_KEYED_BY_DATA = ['gpu_blocked', 'counts', 'tree', 'jobs'];
const TYPE_NAMES = { string: 'str', boolean: 'bool', number: 'number' };

function run(call) {
  const words = call.split(' ').filter((word) => word && word !== 'MOCK');
  const mock = { MOCK_DIR: `${released}/mock`, GPU_DETAIL: '1', JOB_GPU_USAGE: '1' };
  return me.run(words, call.startsWith('MOCK') ? mock : {});
}

function fieldsOf(value, path) {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (typeof value !== 'object') return [`${path} is a ${TYPE_NAMES[typeof value]}`];
  return Object.entries(value).flatMap(([key, item]) => {
    const isData = OBJECTS_KEYED_BY_DATA.includes(key) && !Array.isArray(item) && typeof item === 'object';
    return [`${path}.${key} exists`, ...(isData ? [] : fieldsOf(item, `${path}.${key}`))];
  });
}

const gather = async (items, promisesOf) => (await Promise.all(items.map(promisesOf))).flat();

const documents = () =>
  gather(DOCUMENTS, async (call) => fieldsOf(JSON.parse((await run(call)).stdout), `\`${call}\` `));

const exitCodes = () => gather(CALLS, async (call) => `\`${call}\` exits ${(await run(call)).status}`);

const flags = () =>
  gather(COMMANDS, async (command) => {
    const help = (await run(`${command} --help`)).stdout;
    return help.match(/(?<![\w-])--[a-z][a-z-]+/g).map((flag) => `\`${command}\` has ${flag}`);
  });

async function routes(t) {
  const address = await addressOf(during(t, run('serve --demo --port 0')));
  return gather(ROUTES, async (route) => {
    const reply = await get(new URL(route, address));
    return reply.status === 200 ? `route ${route} gives ${reply.headers['content-type'].split(';')[0]}` : [];
  });
}

// A setting that is no longer understood would be named in a warning.
async function settings() {
  const { warnings } = await me.json([], { CLUSTER_WIDGET_CONF: `${released}/config` });
  const warned = warnings.join(' ').split(/\W+/);
  const keys = read(`${released}/config`).match(/^\w+(?==)/gm);
  return keys.filter((key) => !warned.includes(key)).map((key) => `setting ${key}`);
}

function histories() {
  const files = fs.readdirSync(released).filter((name) => name.endsWith('.db'));
  return gather(files, async (name) => {
    const copy = write(`${me.home}/${name}`, fs.readFileSync(`${released}/${name}`));
    const env = { SSH_HOST: 'hpc', CLUSTER_STATUS_HISTORY_DB: copy, CLUSTER_STATUS_HISTORY_DAYS: '0' };
    const [columns, ...rows] = lines(await me.text(['export'], env)).map((line) => line.trim().split(','));
    return rows.flatMap((row) => {
      const event = `${name} job ${row[columns.indexOf('job_id')]} ${row[columns.indexOf('concept:name')]}`;
      return columns.map((column, index) => `${event} has ${column}=${row[index]}`);
    });
  });
}

it('keeps every released field, flag, exit code, route, setting and history', async (t) => {
  const offered = new Set(await gather([documents, exitCodes, flags, routes, settings, histories], (find) => find(t)));
  const promised = JSON.parse(read(`${released}/interface.json`));
  assert.ok(promised.length > 1000);
  assert.deepEqual(
    promised.filter((promise) => !offered.has(promise)),
    [],
  );

  if (process.env.RECORD_RELEASE)
    write(`${released}/interface.json`, `${JSON.stringify([...offered].sort(), null, 1)}\n`);
});
