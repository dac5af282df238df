// The files that commands read and write: their limits, and what -o does.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { binary, folder, launch, node, read, succeed, user, write } from '../support/cli.mjs';

it('refuses an input past its limit, and names the limit', async () => {
  const me = user({ MOCK_DIR: folder({ scontrol: node('n1') }) }, { 'wide.csv': ','.repeat(1e6) });
  for (const [args, env, said] of [
    [['analyze', '--log', '/dev/zero'], {}, /256 MB/],
    [['analyze', '--log', 'wide.csv'], {}, /16384 cells/],
    [['fit', '/dev/zero'], {}, /16 MB/],
    [['dcgm', 'report', '/dev/zero'], {}, /16 MB/],
    [['doctor'], { CLUSTER_WIDGET_CONF: '/dev/zero' }, /1 MB/],
    [['heatmap'], { CLUSTER_STATUS_HEATMAP_NODES: 'n[1-99999]:999' }, /100000 GPUs/],
    [['heatmap'], { CLUSTER_STATUS_HEATMAP_NODES: 'n[1-99999],'.repeat(5000) }, /100000 nodes/],
    [
      ['heatmap'],
      {
        MOCK_DIR: folder({ scontrol: Array.from({ length: 200 }, (_, i) => node(`n${i}`, 'Gres=gpu:1000')).join('') }),
      },
      /100000 GPUs/,
    ],
  ]) {
    const result = await me.run(args, env);
    assert.notEqual(result.status, 0);
    assert.match(result.stderr + result.stdout, said);
  }
});

it('writes through a link and keeps the mode, also where the link leads to nothing yet', async () => {
  const me = user();
  fs.chmodSync(write(`${me.home}/www/old.csv`, 'old'), 0o640);
  for (const name of ['old.csv', 'new.csv']) {
    fs.symlinkSync(`www/${name}`, `${me.home}/${name}`);
    await me.text(['export', '--demo', '-o', name]);
    assert.ok(fs.lstatSync(`${me.home}/${name}`).isSymbolicLink());
    assert.match(read(`${me.home}/www/${name}`), /^case:concept:name/);
  }
  assert.equal(fs.statSync(`${me.home}/www/old.csv`).mode & 0o777, 0o640);
});

it('writes into a pipe, and into a file that the caller has open', async () => {
  const me = user();
  const heatmap = `'${binary}' heatmap --demo --mode svg -o`;
  for (const script of [
    `mkfifo pipe; cat pipe & ${heatmap} pipe; wait`,
    `${heatmap} >(cat)`,
    `{ ${heatmap} /dev/fd/3; cat /dev/fd/3; } 3>open`,
  ]) {
    assert.match(await succeed(launch(['bash', '-ec', script], { env: me.env, cwd: me.home })), /^<svg[^]*<\/svg>\s*$/);
  }
});

it("follows a file's ending, or refuses it", async () => {
  const me = user();
  for (const [command, name, start] of [
    ['heatmap', 'map.SVG', /^<svg/],
    ['heatmap', 'map.tmp', /^<!doctype html/i],
    ['analyze', 'a.json', /^\{/],
    ['analyze', 'a.gv', /^digraph/],
    ['export', 'log.XES', /^<\?xml/],
    ['heatmap', 'map.png'],
    ['heatmap', 'map.json'],
    ['analyze', 'a.pdf'],
    ['export', 'log.xlsx'],
    ['export', 'log.xes.gz'],
  ]) {
    const result = await me.run([command, '--demo', '-o', name]);
    assert.equal(result.status, start ? 0 : 2, name);
    if (start) assert.match(read(`${me.home}/${name}`), start);
    else assert.deepEqual([fs.existsSync(`${me.home}/${name}`), /may end in/.test(result.stderr)], [false, true]);
  }
});
