// What a person sees in a terminal. tmux gives the program a real one.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { binary, folder, lines, node, quietly, read, until, user, write } from '../support/cli.mjs';
import { inTerminal } from '../support/tmux.mjs';

const width = (text) => text.replace(/[\u3000-\u9fff\uff00-\uff60]/g, '..').length;
const manyNodes = (count) => Array.from({ length: count }, (_, i) => node(`n${100 + i}`)).join('');

const terminal = (t, args, env, columns, rows) => inTerminal(t, `'${binary}' ${args}`, { env, columns, rows });

it('draws in colour unless told not to, within the width, and aligned', async (t) => {
  assert.ok((await (await terminal(t, '--demo --swiftbar', {}, 100)).shows(/restored/, '-e')).includes('\x1b[32m'));
  const chinese = await terminal(t, '--demo --swiftbar', { NO_COLOR: '1', UI_LANG: 'zh' }, 50);
  const screen = await chinese.shows(/restored/, '-e', '-J');
  assert.ok(!screen.includes('\x1b') && !screen.includes('=') && !screen.includes('刷新'));
  lines(screen).forEach((line) => assert.ok(width(line.trimEnd()) <= 50, line));
  const ends = lines(screen).flatMap((line) => line.match(/^GPU +可用|^\S+ \d+G +\d+\/\d+/) ?? []);
  assert.deepEqual([ends.length, new Set(ends.map(width)).size], [8, 1]);
});

it('adds a hint to the bare command, only on a terminal', async (t) => {
  await (await terminal(t, '--demo', {}, 100)).shows(/}\s+That was JSON.*--watch\s+restored/);
  assert.doesNotMatch(await (await terminal(t, '--demo --json', {}, 100)).shows(/restored/), /--watch/);
});

for (const key of ['q', 'C-c']) {
  it(`watches in place, and restores the terminal after ${key}`, async (t) => {
    const dir = folder({ scontrol: node('n1') });
    const { tmux, shows, press } = await terminal(t, '--watch', { MOCK_DIR: dir }, 80);
    assert.doesNotMatch(await shows(/4 of 4/), /earlier/);
    write(`${dir}/scontrol`, node('n1') + node('n2'));
    assert.doesNotMatch(await press('r', /8 of 8/), /4 of 4/);
    assert.doesNotMatch(await press(key, /earlier\s+restored/), /GPU/);
    assert.equal(await tmux('display', '-p', '#{cursor_flag} #{alternate_on}'), '1 0\n');
  });
}

it('moves by line, by page and to the ends, and loses no key of a burst', async (t) => {
  const env = { MOCK_DIR: folder({ scontrol: manyNodes(300) }), SHOW_MY_JOBS: '0' };
  const { shows, press } = await terminal(t, '--watch --by node', env, 80, 22);
  await shows(/▸ n100/);
  await press('Down Down j k', /▸ n102/);
  await press('NPage', /▸ n122/);
  await press('NPage PPage Up', /▸ n121/);
  await press('End', /▸ n399/);
  await press('Home', /▸ Node/);
  await press('G', /▸ n399/);
  await press(`g ${'Down '.repeat(150)}j`, /^ +1200 of 1200 GPUs[^]*▸ n250/);
});

it('switches views, opens rows, filters and helps', async (t) => {
  const { tmux, shows, press } = await terminal(t, '--demo --watch', {}, 100, 40);
  assert.doesNotMatch(await shows(/▸ ✕ sweep[^]*H100 80G[^]*\[Types\]/), /123431_1|scavenger/);
  await press('Enter', /▾ ✕ sweep.*\n.*123431_1/);
  assert.doesNotMatch(await press('Down Left', /▸ ✕ sweep/), /123431_1/);
  await press('Tab', /scavenger[^]*Closed to you: garcia[^]*\[Partitions\]/);
  await press('Tab', /gpu-a01[^]*\[Nodes\]/);

  // While a filter is typed, q is a letter.
  assert.doesNotMatch(await press('/ h 1 0 0 q BSpace Enter', /garcia01[^]*\/h100 /), /gpu-a01|sweep/);
  await press('Enter', /▾ gpu-h01.*\n +GPU0/);
  await press('Escape', /gpu-a01/);
  await press('?', /Filter the rows/);
  await press('x BTab', /\[Partitions\]/);
  await tmux('resize-window', '-x', '50', '-y', '10');
  assert.equal((await shows(/^ +Demo[^]*\[Partitions\].*\n$/)).split('\n').length, 11);
});

it('prints one line at once, and refreshes behind it', async () => {
  assert.equal(await quietly(user().run(['--demo', '--line'])), 'GPU 18/96: 4 H100, 5 A100, 3 L40S · jobs ✕2 ●2 ○1\n');

  // This shell answers only once the line is out.
  const hung = '#!/bin/sh\nuntil [ -e "$HOME/go" ]; do sleep 0.1; done; echo asked >"$HOME/asked"; exit 9';
  const me = user({ CLUSTER_STATUS_LOCAL: '1' }, { 'bin/sh': hung });
  assert.equal(await quietly(me.run(['--line'])), '⚠ GPU: refreshing\n');
  write(`${me.home}/go`, '');
  await until('the refresh', async () => read(`${me.home}/asked`) && /error/.test(await me.text(['--line'])));
});

it('keeps what tmux or a prompt would act on out of the line', async () => {
  const env = { MOCK_DIR: folder({ scontrol: node('n1', 'Gres=gpu:4') }), GPU_MODELS: 'gpu=#[x]$(y)%n<b>' };
  assert.equal(await user(env).text(['--line']), 'GPU 4/4: 4 __x___y__n_b_\n');
});

it('answers help, and says what to set in place of LOCAL', async () => {
  const me = user();
  assert.equal(await me.text(['help']), await me.text(['--help']));
  assert.equal(await me.text(['help', 'fit']), await me.text(['fit', '--help']));
  assert.match((await me.run(['watch'])).stderr, /did you mean --watch/);
  assert.match((await me.run(['frobnicate'])).stderr, /see cluster-status --help/);
  assert.match((await me.json([], { LOCAL: '1' })).warnings.join(), /CLUSTER_STATUS_LOCAL=1/);
  assert.match(await me.text(['doctor'], { MOCK_DIR: folder({ scontrol: node('n1') }) }), /1 node in 1 partition\n/);
});
