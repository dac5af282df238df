import assert from 'node:assert/strict';
import { it } from 'node:test';
import { folder, node, read, root, user } from '../support/cli.mjs';
import { addressOf, during, get } from '../support/servers.mjs';

it('is read-only, on loopback, and checks the Host header and each parameter', async (t) => {
  const url = await addressOf(
    during(t, user().run(['serve', '--demo', '--port', '0', '--allow-host', 'gpus.example'])),
  );
  assert.match(url, /^http:\/\/127.0.0.1:/);
  for (const [host, status] of [
    ['localhost:1', 200],
    ['gpus.example', 200],
    ['evil.example', 403],
    ['127.0.0.1.evil.example', 403],
  ])
    assert.equal((await get(url, { headers: { host } })).status, status, host);
  assert.deepEqual([(await get(url, { method: 'POST' })).status, (await get(`${url}nope`)).status], [405, 404]);
  const bad = [
    'heatmap?refresh=29',
    'heatmap?cols=0',
    'heatmap?size="><b>',
    'heatmap?mode=png',
    'heatmap?avgweight=101',
    'heatmap?rangeinterval=x',
    'heatmap?key=2',
    'heatmap?nope=1',
    'availability?gpus=-1',
    'availability?partition=x',
    'mining?noise=2',
    'mining?case=x',
    'log.csv?since=x',
    '?cluster=x',
    '?time=soon',
    'events?state=x',
    'status.json?gpus=1',
  ];
  for (const path of bad) {
    const { status, body, headers } = await get(url + path);
    assert.deepEqual(
      [status, body.startsWith(path.match(/\?(\w+)/)[1]), headers['content-type']],
      [400, true, 'text/plain; charset=utf-8'],
      path,
    );
  }
  for (const path of ['status.json', 'mining.json', 'log.ocel.json'])
    assert.ok(JSON.parse((await get(url + path)).body));
  const second = await user().run(['serve', '--demo', '--port', new URL(url).port]);
  assert.deepEqual([second.status, /Cannot listen/.test(second.stderr)], [1, true]);
});

it('sends each answer whole, and spends no time on compressing it', async (t) => {
  const url = await addressOf(during(t, user().run(['serve', '--demo', '--port', '0'])));
  const script = read(`${root}/src/html/page.js`);
  for (const headers of [{ 'accept-encoding': 'gzip, br, zstd' }, { range: 'bytes=0-5' }, { range: 'bytes=900000-' }]) {
    const { status, body } = await get(`${url}page.js`, { headers });
    assert.deepEqual([status, body], [200, script]);
  }
});

it('shows no other cluster than the one that it was started for', async (t) => {
  const me = user();
  const section = (name) => `[${name}]\nMOCK_DIR=${folder({ scontrol: node(`${name}-node`) })}\n`;
  me.configure(section('north') + section('south'));
  const url = await addressOf(during(t, me.run(['serve', '--port', '0', '--cluster', 'south'])));
  const map = async (query) => (await get(`${url}heatmap?${query}`, { headers: { accept: 'text/html' } })).body;
  for (const query of ['cluster=north', 'cluster=all']) {
    assert.match(await map(query), /south-node/);
    assert.doesNotMatch(await map(query), /north-node/);
  }
  me.configure(section('north'));
  assert.match(await map(''), /^There is no cluster "south"/);
});

it('is linked from the card and the menu only while it runs', async (t) => {
  const me = user();
  const server = during(t, me.run(['serve', '--demo', '--port', '0']));
  const url = await addressOf(server);
  assert.equal((await me.json(['--demo'])).dashboard_url, url);
  assert.ok((await me.text(['--demo', '--swiftbar'])).includes(`href=${url}`));
  server.child.kill();
  assert.deepEqual([(await server).status, (await me.json(['--demo'])).dashboard_url], [0, '']);
});
