// Means are checked against sums done here, from samples put into real Prometheus, RRD and history files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import { it } from 'node:test';
import { folder, launch, node, read, root, succeed, until, user } from '../support/cli.mjs';
import { squares } from '../support/heat.mjs';
import { detail, now, sql } from '../support/past.mjs';
import { prometheus } from '../support/servers.mjs';

function cluster(env = {}, files = {}) {
  const scontrol = node('n1', 'State=MIXED Weight=9 GresUsed=gpu:a100:2') + node('n2', 'State=IDLE+DRAIN');
  const jobdetail =
    detail({ id: 7, submit: now() - 3600, cards: '1' }) +
    detail({ id: 8, user: 'eve', name: '<script>&', state: 'SUSPENDED', submit: now() - 60, cards: '3' });
  const settings = Object.fromEntries(Object.entries(env).map(([key, value]) => [`CLUSTER_STATUS_${key}`, value]));
  const me = user({ MOCK_DIR: folder({ scontrol, jobdetail, ...files }), ...settings });
  const svg = (...flags) => me.text(['heatmap', '--mode', 'svg', ...flags]);
  return { ...me, svg, map: async (...flags) => squares(await svg(...flags)) };
}

// Every 10 s for two hours. The job has run for one: 20% at first, 80% for the last 20 minutes, 100% for the last two.
const level = (age) => (age >= 3600 ? 55 : age >= 1200 ? 20 : age >= 120 ? 80 : 100);
const samples = (end = now()) => Array.from({ length: 720 }, (_, i) => [end - (719 - i) * 10, level((719 - i) * 10)]);
const [jobMean, recentMean] = [(2400 * 20 + 1080 * 80 + 120 * 100) / 3600, (780 * 80 + 120 * 100) / 900];

async function checkMeans(me) {
  const near = (actual, wanted) =>
    actual.forEach((value, i) => assert.ok(Math.abs(value - wanted[i]) < 1, `${actual} is not ${wanted}`));
  const map = await me.map();
  near(map['n1/1'].use, [jobMean, recentMean, 100]);
  assert.deepEqual(map['n1/3'].use, [null, null, null]);
  const lateHalf = (600 * 20 + 1080 * 80 + 120 * 100) / 1800;
  near((await me.map('--rangeinterval', '30m'))['n1/1'].use.slice(0, 1), [lateHalf]);
  near((await me.map('--rangeinterval', '31m', '--fast=0', '--avgweight', '75'))['n1/1'].use.slice(0, 1), [
    0.75 * 20 + (0.25 * (lateHalf * 1800 + 1200)) / 1860,
  ]);
}

it('takes means from Prometheus', async (t) => {
  const past = samples()
    .map(([time, value]) => `DCGM_FI_DEV_GPU_UTIL{Hostname="n1.site.example",gpu="1"} ${value} ${time}\n`)
    .join('');
  const exporter = http
    .createServer((_, response) => response.end('DCGM_FI_DEV_GPU_UTIL{Hostname="n2",gpu="0"} 33\n'))
    .listen(0, '127.0.0.1');
  t.after(() => exporter.close());
  await until('the exporter', () => exporter.listening);
  const me = cluster({ PROMETHEUS_URL: await prometheus(t, { past, target: exporter.address().port }) });
  await checkMeans(me);
  await until('a scrape', async () => (await me.map('--showidle'))['n2/0'].use[1] === 33);
  assert.deepEqual((await me.map())['n2/0'].use, [null, null, null]);
});

it('takes means from RRD files, and finds nodes outside Slurm there', async () => {
  const dir = folder();
  for (const name of ['N1.site.example/nvidianvml-nvidia1', 'desk/nvidianvml-nvidia0']) {
    const file = `${dir}/${name}/percent-util_gpu.rrd`;
    fs.mkdirSync(`${dir}/${name}`, { recursive: true });
    await succeed(
      launch([
        'rrdtool',
        'create',
        file,
        '-b',
        `${now() - 7300}`,
        '-s',
        '10',
        'DS:value:GAUGE:30:0:100',
        'RRA:AVERAGE:0.5:1:1000',
      ]),
    );
    await succeed(launch(['rrdtool', 'update', file, ...samples().map((sample) => sample.join(':'))]));
  }
  const [, manuals] = read(`${root}/docs/heatmap.md`).match(/RRD_PATTERN=\/var\/lib\/collectd\/rrd(\S+)`/);
  const me = cluster({ RRD_PATTERN: dir + manuals });
  await checkMeans(me);
  assert.match((await me.map('--showidle'))['desk/0'].text, /data-last="100.0"[^]*khaki/);
});

it('takes means from the history', async () => {
  const file = `${folder()}/history.db`;
  const me = cluster({ HISTORY_DB: file });
  await me.text(['record', '--once']);
  await sql(
    file,
    `INSERT INTO cards VALUES (1, 1, 'n1', 1); INSERT INTO samples VALUES ${samples().map(([time, value]) => `(${time}, 1, 0, ${value}, NULL)`)}`,
  );
  await checkMeans(me);
});

it('shows allocation and states with no source, and tells no data from 0%', async () => {
  const me = cluster({ PROMETHEUS_URL: 'http://127.0.0.1:1' }, { gpu: 'n1, 1, A100, 0, 100, 0\n' });
  const svg = await me.text(['heatmap', '--mode=svg'], { GPU_DETAIL: '1' });
  await succeed(launch(['xmllint', '--noout', '-'], { input: svg }));
  const map = squares(svg);
  assert.equal(Object.keys(map).length, 8);
  assert.match(svg, /Prometheus cannot be read/);
  assert.match(
    map['n1/1'].text,
    /job 7 j by bob[^]*job mean no data[^]*last 0.0% \(0–2%\)[^]*url\(#none\)[^]*<circle [^>]*fill="#/,
  );
  assert.match(map['n1/3'].text, /&lt;script&gt;&amp;[^]*M38 2 2 38" stroke="pink"/);
  assert.match(map['n2/0'].text, /stroke="white"[^]*M2 2 38 38" stroke="red"/);
});

it('names every job on a shared card', async () => {
  const onCard = (id, user, state) => detail({ id, user, state, submit: now() - 60, cards: '1' });
  const me = cluster({}, { jobdetail: onCard(7, 'ann', 'SUSPENDED') + onCard(8, 'bob') + onCard(9, 'eve') });
  const { text } = (await me.map('--showuser', 'eve'))['n1/1'];
  assert.match(text, /job 8 j by bob, running\njob 7 j by ann, suspended\njob 9 j by eve, running\nshared;/);
  assert.match(text, />\+2<\/text>[^]*>9<\/text>[^]*>eve<\/text>/);
});

it('follows each parameter', async () => {
  const me = cluster({
    HEATMAP_QOS_SYMBOLS: 'normal=Q',
    HEATMAP_ACCOUNT_SYMBOLS: 'physics=A',
    HEATMAP_ICONS: folder({ 'bob.png': 'png' }),
  });
  const plain = await me.svg();
  assert.match(plain, /viewBox="0 0 (\d+) (\d+)" width="\1" height="\2"/);
  const effects = {
    '--usericon 1': /<image id="u0"[^>]*base64,cG5n[^]*<g id="u1">/,
    '--showclass': />Q<\/text>/,
    '--showhostname': />n2\/3<\/text>/,
    '--showjob': />7<\/text>[^]*>eve<\/text>/,
    '--showuser eve,x': />eve<\/text>/,
    '--showall': />Q<\/text>[^]*>n2\/3<[^]*class="key"/,
    '--key': /class="key"/,
    '--size 700': /<svg [^>]*width="700"/,
    '--size fill': /preserveAspectRatio="none"/,
    '--mode html --refresh 45': /http-equiv="refresh" content="45"/,
  };
  for (const [flags, effect] of Object.entries(effects)) {
    assert.match(await me.svg(...flags.split(' ')), effect);
    assert.doesNotMatch(plain, effect);
  }
  for (const [flags, rows] of [
    ['--cols 3', 3],
    ['--cols all', 1],
    ['--cols all --rows 4', 4],
  ])
    assert.equal(new Set((await me.svg(...flags.split(' '))).match(/ \d+\)" data-gpu/g)).size, rows);
});

it('names each tray, and wraps a node only where the columns are given', async () => {
  const sizes = [8, 3, 8, 8, 1, 20, 4];
  const scontrol = sizes.map((size, i) => node(`n${i}`, `Gres=gpu:h100:${size}`)).join('');
  const me = cluster({}, { scontrol, jobdetail: '' });
  const trays = async (...flags) => (await me.svg(...flags)).match(/class="tray"/g).length;
  // In rows of 16, the third node and the sixth cross the edge.
  assert.deepEqual([await trays(), await trays('--cols', '16')], [7, 9]);
  assert.match(await me.svg(), />n4<\/text><text [^>]*>H100</);
  assert.doesNotMatch(await me.svg('--names=0'), /H100/);
  assert.deepEqual(Object.keys(await me.map('--search', 'n1')), ['n1/0', 'n1/1', 'n1/2']);
});

it('wraps a long note in the picture, and loses none of it', async () => {
  const pattern = `/nowhere/${'folder/'.repeat(40)}{node}/{gpu}.rrd`;
  const svg = await cluster({ RRD_PATTERN: pattern }).svg();
  const texts = [...svg.matchAll(/<text[^>]*>([^<]*)</g)].map((match) => match[1]);
  assert.ok(texts.join('').includes(pattern));
  assert.ok(texts.every((text) => text.length <= 130));
});

it("follows the site's choice and order of nodes", async () => {
  const order = async (env) => Object.keys(await cluster(env).map()).join(' ');
  assert.equal(await order({ HEATMAP_NODES: 'n2:1,desk:2' }), 'n2/0 desk/0 desk/1');
  assert.equal(await order({ HEATMAP_NODES: 'n2:1', HEATMAP_SCAN_MORE: '1' }), 'n2/0 n1/0 n1/1 n1/2 n1/3');
  assert.equal(await order({ HEATMAP_SKIP: 'n[1]' }), 'n2/0 n2/1 n2/2 n2/3');
  assert.match(await order({ HEATMAP_SORT_BY_WEIGHT: '1' }), /^n2.*n1\/3$/);
});
