// The menu in SwiftBar, as a stream, and in a terminal.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import {
  binary,
  folder,
  launch,
  lines,
  node,
  quietly,
  read,
  root,
  sleep,
  succeed,
  until,
  user,
  write,
} from '../support/cli.mjs';
import { during } from '../support/servers.mjs';
import { frames, readMenu } from '../support/swiftbar.mjs';

const hostile = [
  'x | bash=/bin/evil',
  'a\u2028--b\u0085c\vd',
  '---',
  '-- sub',
  '~~~',
  'a\\nb',
  ':smile:',
  '@@EL:1:2:3@@',
  '\x1b[31m\x9b2J',
  '" href=x',
  '\u202e\xff',
];

async function menuWith(text, mode) {
  const files = {
    scontrol: node('n1').replace('IDLE', 'DRAIN').replace('\n', ` Reason=${text}\n`),
    jobs: `7|${text}|gpu|0:05|1:00|n1|N/A\n`,
    vpn_state: `X${text}`,
  };
  return quietly(
    user({ MOCK_DIR: folder(files), CLUSTER_NAME: text, GPU_MODELS: `gpu=${text}`, SHOW_NODES: '1' }).run([mode]),
  );
}

it('lets no name, reason or error add a line, an action or a timer', async () => {
  const shape = (text) => readMenu(text).map((line) => ({ ...line, title: line.title.includes('\n') }));
  for (const mode of ['--swiftbar', '--swiftbar-stream']) {
    const plain = await menuWith('harmless', mode);
    assert.deepEqual(
      readMenu(plain)
        .filter((line) => line.params.bash)
        .map((line) => line.params.param1),
      ['--connect', '--refresh'],
    );
    for (const text of hostile) {
      const menu = await menuWith(text, mode);
      assert.deepEqual(shape(menu), shape(plain), text);
      assert.equal(menu.split('@@EL:').length, plain.split('@@EL:').length);
      assert.ok(!menu.includes('~~~'));
    }
  }
  for (const text of hostile) assert.doesNotMatch(await menuWith(text, '--plain'), /(?!\n)\p{Cc}|\u202e/u);
});

it('colours a bar by its share, for both themes', async () => {
  const colours = [];
  for (const used of [59, 60, 89, 90]) {
    const scontrol = node('n1', `Gres=gpu:100 GresUsed=gpu:${used}`);
    const menu = readMenu(await user({ MOCK_DIR: folder({ scontrol }) }).text(['--swiftbar']));
    colours.push(menu.find((line) => /GPU +█/.test(line.title)).params.color);
  }
  assert.deepEqual(
    colours.map((colour) => colours.indexOf(colour)),
    [0, 1, 1, 3],
  );
  colours.forEach((colour) => assert.match(colour, /^#\w{6},#\w{6}$/));
});

it('takes the language from macOS, once a day, and elsewhere from the locale', async () => {
  const mac = user(
    {},
    { 'bin/defaults': `#!/bin/sh\necho >>"$HOME/asked"; printf '(\\n    "zh-Hans-CN",\\n    en\\n)\\n'` },
  );
  assert.deepEqual([(await mac.json()).lang, (await mac.json()).lang, read(`${mac.home}/asked`)], ['zh', 'zh', '\n']);
  assert.equal((await user({ LANG: 'zh_CN.UTF-8' }).json()).lang, 'zh');
});

it('streams a frame only on change, survives a bad config, and ends on SIGTERM', async (t) => {
  const me = user();
  fs.mkdirSync(`${me.home}/.local/bin`, { recursive: true });
  fs.symlinkSync(binary, `${me.home}/.local/bin/cluster-status`);
  me.configure('SSH_HOST="unclosed\n');
  const plugin = during(t, launch([`${root}/widgets/swiftbar/cluster-status.stream.sh`], { env: me.env }));
  const shown = (pattern) => until(String(pattern), () => pattern.test(frames(plugin.output.stdout).at(-1)));
  await shown(/config:1: line skipped/);
  await sleep(1500);
  assert.equal(frames(plugin.output.stdout).length, 1);
  const dir = folder({ scontrol: node('n1') });
  me.configure(`MOCK_DIR=${dir}\nREFRESH_INTERVAL=1\n`);
  await shown(/^GPU free 4\/4/);
  write(`${dir}/scontrol`, node('n1') + node('n2'));
  await shown(/^GPU free 8\/8/);
  plugin.child.kill();
  await quietly(plugin);
});

it('streams while a refresh hangs, and ends on a closed pipe with no child left', async (t) => {
  const me = user({ CLUSTER_STATUS_LOCAL: '1' }, { 'bin/sh': '#!/bin/sh\necho $$ >"$HOME/pid"; exec sleep 100' });
  const stream = during(t, me.run(['--swiftbar-stream', '--follow']));
  await until('a frame', () => /refreshing/.test(frames(stream.output.stdout)[0]) && read(`${me.home}/pid`));
  stream.child.stdout.destroy();
  await quietly(stream);
  assert.throws(() => process.kill(+read(`${me.home}/pid`), 0), { code: 'ESRCH' });
});

async function terminal(t, args, env, columns) {
  const me = user(env);
  const tmux = (...words) =>
    succeed(launch(['tmux', '-u', '-S', `${me.home}/tmux`, '-f', '/dev/null', ...words], { env: me.env }));
  const script = `trap : INT; before=$(stty -g); echo earlier; '${binary}' ${args}; [ "$(stty -g)" = "$before" ] && echo restored; sleep 60`;
  await tmux('new', '-d', '-x', `${columns}`, '-y', '70', 'sh', '-c', script);
  t.after(() => tmux('kill-server'));
  const shows = (pattern) =>
    until(String(pattern), async () => (await tmux('capture-pane', '-p', '-e', '-J')).match(pattern)?.input);
  return { tmux, shows };
}

it('draws for a person on a terminal: in colour unless told not to, within the width, aligned', async (t) => {
  assert.ok((await (await terminal(t, '--demo --swiftbar', {}, 100)).shows(/restored/)).includes('\x1b[32m'));
  const screen = await (await terminal(t, '--demo --swiftbar', { NO_COLOR: '1', UI_LANG: 'zh' }, 50)).shows(/restored/);
  const width = (text) => text.replace(/[\u3000-\u9fff\uff00-\uff60]/g, '..').length;
  assert.ok(!screen.includes('\x1b') && !screen.includes('=') && !screen.includes('刷新'));
  lines(screen).forEach((line) => assert.ok(width(line.trimEnd()) <= 50, line));
  const bars = lines(screen).filter((line) => /^ {2}(GPU |内存)/.test(line));
  assert.deepEqual(
    bars.map((line) => width(line.split(/[█░]/)[0])),
    [8, 8, 8, 8],
  );
});

for (const key of ['q', 'C-c']) {
  it(`watches in place, and restores the terminal after ${key}`, async (t) => {
    const dir = folder({ scontrol: node('n1') });
    const { tmux, shows } = await terminal(t, '--watch', { MOCK_DIR: dir }, 80);
    assert.doesNotMatch(await shows(/free 4\/4/), /earlier/);
    write(`${dir}/scontrol`, node('n1') + node('n2'));
    await tmux('send-keys', 'r');
    assert.doesNotMatch(await shows(/free 8\/8/), /free 4\/4/);
    await tmux('send-keys', key);
    assert.doesNotMatch(await shows(/earlier\s+restored/), /GPU/);
  });
}
