// Each exporter's shape, and a protected server, in a real Prometheus.
import assert from 'node:assert/strict';
import http from 'node:http';
import { describe, it } from 'node:test';
import { folder, node, until, user, write } from '../support/cli.mjs';
import { squares } from '../support/heat.mjs';
import { detail, now } from '../support/past.mjs';
import { certificates, prometheus, steady } from '../support/servers.mjs';

/** The squares that have a figure for the last 15 minutes, and all that was said on the way. */
async function draw(url, scontrol, { config = '', env = {}, files = {} } = {}) {
  const me = user({ MOCK_DIR: folder({ scontrol, ...files }), ...env });
  me.configure(`PROMETHEUS_URL=${url}\n${config}\n`);
  const { status, stdout, stderr } = await me.run(['heatmap', '--mode', 'svg', '--showidle']);
  assert.equal(status, 0, stderr);
  const map = squares(stdout);
  const known = Object.entries(map).filter(([, square]) => square.use[1] !== null);
  return { map, said: stderr, use: Object.fromEntries(known.map(([name, square]) => [name, square.use[1]])) };
}

const inSite = (site, series) => series.map((line) => line.replace('{', `{site="${site}",`));
const dcgm = (labels, value) => `DCGM_FI_DEV_GPU_UTIL{${labels}} ${value}`;
const slice = (card, id, value) =>
  `DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="${card}",GPU_I_ID="${id}",GPU_I_PROFILE="3g.40gb",Hostname="n1"} ${value}`;
const jobstats = (labels, value) => `nvidia_gpu_duty_cycle{cluster="c",${labels}} ${value}`;

const sites = {
  hosts: [
    dcgm('gpu="0",Hostname="3f2a9c1be0d4",instance="n1:9400"', 17),
    dcgm('gpu="0",hostname="localhost",instance="N2.site.example:9400"', 62),
    dcgm('gpu="1",Hostname="n3",instance="10.0.0.3:9400"', 5),
  ],
  jobstats: [
    jobstats('instance="n1:9445",minor_number="1",uuid="GPU-a"', 20),
    jobstats('instance="n2:9445",minor_number="0",ordinal="0",jobid="5",uuid="GPU-b"', 75),
    jobstats('instance="n2:9445",minor_number="2",ordinal="1",uuid="GPU-c"', 30),
    jobstats('instance="n2:9445",minor_number="1",ordinal="2",uuid="GPU-d"', 40),
  ],
  utkuozdemir: [
    'nvidia_smi_utilization_gpu_ratio{instance="n1:9835",uuid="a"} 0.5',
    'nvidia_smi_index{instance="n1:9835",uuid="a"} 3',
    'nvidia_smi_utilization_gpu_ratio{instance="n2:9835",uuid="b"} 0.25',
    'nvidia_smi_gpu_info{instance="n2:9835",uuid="b",index="1"} 1',
  ],
  mig: [
    dcgm('gpu="0",Hostname="n1"', 0),
    dcgm('gpu="1",Hostname="n1"', 95),
    'DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="1",Hostname="n1"} 0.7',
    slice(0, 1, 0.4),
    slice(0, 2, 0.01),
  ],
  outside: [
    dcgm('gpu="0",Hostname="n1"', 11),
    dcgm('gpu="4",Hostname="n1"', 50),
    dcgm('gpu="0",Hostname="3f2a9c1be0d4",instance="desk.site.example:9400"', 70),
  ],
  namesakes: [
    dcgm('gpu="0",Hostname="n1",cluster="a"', 100),
    dcgm('gpu="1",Hostname="n1",cluster="a"', 100),
    dcgm('gpu="0",Hostname="n1",cluster="b \\"x\\""', 0),
    dcgm('gpu="0",Hostname="n2",room="east",UUID="GPU-a"', 100),
    dcgm('gpu="0",Hostname="n2",room="west",UUID="GPU-b"', 0),
    dcgm('gpu="0",Hostname="n3",UUID="GPU-c",pod="one",job="x"', 30),
    dcgm('gpu="0",Hostname="n3",UUID="GPU-c",pod="two",job="y"', 40),
  ],
};

it("reads each exporter's series", async (t) => {
  const earlierContainer = steady(inSite('restart', [dcgm('gpu="0",Hostname="aaaaaaaaaaaa",instance="n1:9400"', 90)]))
    .split('\n')
    .map((line, i) => (i < 35 ? line : line.replace('aaaaaaaaaaaa', 'bbbbbbbbbbbb').replace('} 90', '} 0')))
    .join('\n')
    .replaceAll('instance=', 'UUID="GPU-a",instance=');
  const past = earlierContainer + steady(Object.entries(sites).flatMap(([site, series]) => inSite(site, series)));
  const url = await prometheus(t, { past });
  const three = node('n1') + node('n2') + node('n3.site.example');
  const drawSite = (site, more = '', scontrol = three, files = {}) =>
    draw(url, scontrol, { config: `PROMETHEUS_SELECTOR=site="${site}"\n${more}`, files });

  await t.test('by the first label that names a node, in any case and with any domain', async () => {
    const { use, said } = await drawSite('hosts');
    assert.deepEqual([use, said], [{ 'n1/0': 17, 'n2/0': 62, 'n3.site.example/1': 5 }, '']);
  });

  await t.test('with one mean over the restart of a container', async () => {
    assert.ok(Math.abs((await drawSite('restart')).use['n1/0'] - 72) < 1);
  });

  await t.test("Princeton's, with cards out of order unknown until GPU_ORDER tells", async () => {
    const { use, said } = await drawSite('jobstats');
    assert.deepEqual(use, { 'n1/1': 20, 'n2/0': 75 });
    assert.match(said, /Some cards of n2 are measured, but which square .* GPU_ORDER/);
    assert.deepEqual((await drawSite('jobstats', 'GPU_ORDER=device')).use, {
      'n1/1': 20,
      'n2/0': 75,
      'n2/1': 40,
      'n2/2': 30,
    });
    assert.deepEqual((await drawSite('jobstats', 'GPU_ORDER=pci')).use, { 'n2/0': 75, 'n2/1': 30, 'n2/2': 40 });
  });

  await t.test("dcgm-exporter's, in the order that a probe has found on the node", async () => {
    const rows = ['0, A100, 0, 9, 1', '1, A100, 0, 9, 1', 'card 0000:01:00.0 1', 'card 0000:02:00.0 0'];
    const files = { gpu: rows.map((row) => `n1, ${row}\n`).join('') };
    const two = node('n1', 'Gres=gpu:a100:2');
    const ofNode = async (more) => (await drawSite('hosts', `HEATMAP_NODES=n1\nGPU_DETAIL=1\n${more}`, two, files)).use;
    assert.deepEqual([await ofNode(''), await ofNode('GPU_ORDER=device')], [{}, { 'n1/1': 17 }]);
  });

  await t.test("utkuozdemir's, joined by UUID", async () => {
    assert.deepEqual((await drawSite('utkuozdemir')).use, { 'n1/3': 50, 'n2/1': 25 });
  });

  await t.test('of MIG slices, on the map and in who', async () => {
    const mixed = node(
      'n1',
      'State=MIXED Gres=gpu:3g.40gb:2,gpu:a100:1 GresUsed=gpu:3g.40gb:1(IDX:1),gpu:a100:0(IDX:N/A)',
    );
    assert.deepEqual((await drawSite('mig', '', mixed)).use, { 'n1/0': 40, 'n1/1': 1, 'n1/2': 95 });
    const jobdetail = detail({ id: 7, submit: now() - 900, cards: '1', more: 'TRES=gres/gpu=1,gres/gpu:3g.40gb=1' });
    const squeue =
      'gpu|RUNNING|bob|7|1|N/A|physics|normal||1|1:00:00||n1|1|1|1|gres/gpu=1,gres/gpu:3g.40gb=1||||None\n';
    const me = user({ MOCK_DIR: folder({ scontrol: mixed, jobdetail, squeue }) });
    me.configure(`PROMETHEUS_URL=${url}\nPROMETHEUS_SELECTOR=site=mig\n`);
    const { types } = await me.json(['who', '--json']);
    assert.deepEqual(
      types.map((type) => [type.label, type.idle_gpus]),
      [
        ['A100', null],
        ['MIG 40G', 1],
      ],
    );
  });

  await t.test('of cards and machines outside Slurm', async () => {
    const { use, map } = await drawSite('outside');
    assert.deepEqual(use, { 'n1/0': 11, 'n1/4': 50, 'desk/0': 70 });
    assert.deepEqual(
      ['n1/0', 'n1/4', 'desk/0'].map((name) => /khaki/.test(map[name].text)),
      [false, true, true],
    );
  });

  await t.test('never averaging two machines of one name', async () => {
    const { use, said } = await drawSite('namesakes');
    assert.deepEqual(use, { 'n3.site.example/0': 35 });
    assert.match(said, /Prometheus has more than one n1, with cluster "a" and .*PROMETHEUS_SELECTOR/);
    const chosen = async (selector) => (await draw(url, three, { config: `PROMETHEUS_SELECTOR=${selector}` })).use;
    assert.deepEqual(await chosen('cluster=a'), { 'n1/0': 100, 'n1/1': 100 });
    assert.deepEqual(await chosen(String.raw`'{site=~"name.*", cluster="b \"x\""}'`), { 'n1/0': 0 });
    assert.deepEqual(await chosen('“site=namesakes, room = east”'), { 'n2/0': 100 });
  });

  await t.test('saying so when nothing matches', async () => {
    assert.match((await drawSite('none')).said, /Prometheus has no recent series .* with site=none/);
    assert.match(
      (await drawSite('hosts', '', node('x1'))).said,
      /Prometheus has GPUs, but none of its hosts, such as "\w+"/,
    );
    const sayOf = async (selector) => (await draw(url, three, { config: `PROMETHEUS_SELECTOR='${selector}'` })).said;
    for (const selector of ['hpc', 'a="b', 'a="b"} or up{a="c"'])
      assert.match(await sayOf(selector), /SELECTOR needs labels/);
    assert.match(await sayOf('a=b"} or up{'), /no recent series/);
  });
});

describe('a protected Prometheus', () => {
  const past = () => steady([dcgm('gpu="0",Hostname="n1"', 11)]);
  const outcome = async (url, config, env) => {
    const { use, said } = await draw(url, node('n1'), { config, env });
    return use['n1/0'] ?? said;
  };

  it('is read over https only with a certificate that is trusted, and for its name', async (t) => {
    const [tls, strangers] = [await certificates('IP:127.0.0.1'), await certificates('DNS:localhost')];
    const url = await prometheus(t, { past: past(), tls });
    const trusting = `PROMETHEUS_CA_FILE=${tls.ca}`;
    assert.equal(await outcome(url, trusting), 11);
    assert.equal(await outcome(url, '', { SSL_CERT_FILE: tls.ca }), 11);
    assert.match(await outcome(url, ''), /Prometheus cannot be read: .*not trusted/);
    assert.match(await outcome(url, `PROMETHEUS_CA_FILE=${strangers.ca}`), /not trusted/);
    assert.match(await outcome(url.replace('127.0.0.1', 'localhost'), trusting), /not trusted/);

    const byNumber = await prometheus(t, { past: past(), tls: strangers });
    const byName = byNumber.replace('127.0.0.1', 'localhost');
    assert.equal(await outcome(byName, `PROMETHEUS_CA_FILE=${strangers.ca}`), 11);
    assert.match(await outcome(byName, trusting), /not trusted/);
    assert.match(await outcome(byNumber, `PROMETHEUS_CA_FILE=${strangers.ca}`), /not trusted/);

    assert.match(await outcome(url.replace('https', 'http'), trusting), /speaks only https/);
    assert.match(await outcome(url, 'PROMETHEUS_CA_FILE=/absent'), /PROMETHEUS_CA_FILE \/absent cannot be read/);
    assert.match(await outcome(url.replace('https', 'ftp'), ''), /must begin with http/);
    assert.match(await outcome(`${url}0000`, ''), /no number up to 65535/);
  });

  it('is given a token from a file, or a password, and neither is ever shown', async (t) => {
    const url = await prometheus(t, { past: past() });
    const allowed = ['Bearer s3cret.token', `Basic ${btoa('ada:s3cret@')}`];
    // Prometheus itself checks no tokens. Sites put a proxy before it.
    const proxy = http.createServer((request, response) => {
      if (!allowed.includes(request.headers.authorization)) return response.writeHead(401).end('Who are you?');
      http.get(url + request.url.replace('/metrics', ''), (answer) => answer.pipe(response));
    });
    t.after(() => proxy.close());
    proxy.listen(0, '127.0.0.1');
    await until('the proxy', () => proxy.listening);
    const address = `127.0.0.1:${proxy.address().port}/metrics`;
    const withToken = (text, base = `http://${address}`) =>
      outcome(base, `PROMETHEUS_TOKEN_FILE=${write(`${folder()}/token`, text)}`);

    for (const text of ['s3cret.token', '\ufeffs3cret.token \r\n', 'Bearer s3cret.token\n'])
      assert.equal(await withToken(text), 11);
    assert.equal(await outcome(`http://ada:s3cret%40@${address}`, ''), 11);
    for (const [said, cause] of [
      [await withToken('s3cret.old'), /answered 401, so it wants another token/],
      [await withToken('s3cret\r\nX-Other: 1'), /must hold one token/],
      [await withToken(''), /must hold one token/],
      [await withToken('s3cret', `http://ada:s3cret@${address}`), /both a password and a token/],
    ]) {
      assert.match(said, cause);
      assert.doesNotMatch(said, /s3cret/);
    }
  });
});
