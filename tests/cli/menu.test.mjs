// The menu in SwiftBar, as a stream, and in a terminal.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { binary, folder, launch, node, quietly, read, root, sleep, until, user, write } from '../support/cli.mjs';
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
  // A line switches symbols off, and keeps its leading blanks, only where it has any.
  const shape = (text) =>
    readMenu(text).map((line) => {
      const { emojize, symbolize, trim, ...params } = line.params;
      if (/:\S+:/.test(line.title)) assert.deepEqual([emojize, symbolize], ['false', 'false']);
      assert.equal(trim, line.title.startsWith(' ') ? 'false' : undefined);
      return { ...line, params, title: line.title.includes('\n') };
    });
  for (const mode of ['--swiftbar', '--swiftbar-stream']) {
    const plain = await menuWith('harmless', mode);
    assert.deepEqual(
      readMenu(plain)
        .filter((line) => line.params.bash)
        .map((line) => line.params.param1),
      ['logs', 'cancel', '--connect', '--refresh'],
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

it('fills a bar with what is available, and colours it by what is taken', async () => {
  const rows = [];
  for (const used of [59, 60, 89, 90, 100]) {
    const scontrol = node('n1', `Gres=gpu:100 GresUsed=gpu:${used}`);
    const menu = readMenu(await user({ MOCK_DIR: folder({ scontrol }) }).text(['--swiftbar']));
    rows.push(menu.find((line) => line.title.includes('░')));
  }
  assert.deepEqual(
    rows.map((row) => row.title.split('█').length - 1),
    [4, 4, 1, 1, 0],
  );
  const colours = rows.map((row) => row.params.color);
  assert.deepEqual(
    colours.map((colour) => colours.indexOf(colour)),
    [0, 1, 1, 3, 4],
  );
  assert.equal(colours.pop(), undefined);
});

it('leaves plain lines without a colour, and gives the others one that can be read in both themes', async () => {
  // Both formulas are WCAG's.
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
      const channel = parseInt(colour.slice(1 + 2 * i, 3 + 2 * i), 16) / 255;
      return sum + weight * ((channel + 0.055) / 1.055) ** 2.4;
    }, 0);
  const contrast = (light, dark) => (luminance(light) + 0.05) / (luminance(dark) + 0.05);

  const menu = readMenu(await user().text(['--demo', '--swiftbar']));
  assert.equal(menu.find((line) => line.title.trim() === 'Refresh').params.color, undefined);
  const colours = new Set(menu.flatMap((line) => line.params?.color ?? []));
  assert.equal(colours.size, 3);
  for (const colour of colours) {
    assert.match(colour, /^#[0-9a-f]{6}$/);
    assert.ok(contrast('#ececec', colour) >= 3 && contrast(colour, '#323232') >= 3, colour);
  }
});

it('has a timer for each running job, also for those in an array or under "more"', async () => {
  const ids = ['5_1', '5_2', ...Array.from({ length: 20 }, (_, i) => 10 + i)];
  const jobs = ids.map((id, i) => `${id}|work|gpu|${i}:00|1:00:00|n1|gres/gpu:1\n`).join('');
  const text = await user({ MOCK_DIR: folder({ scontrol: node('n1'), jobs }) }).text(['--swiftbar-stream']);
  assert.deepEqual(
    [...text.matchAll(/@@EL:(\d+):\d+:3600@@ of 1h/g)].map((match) => match[1] / 60),
    ids.map((id, i) => i),
  );
  assert.equal(readMenu(text).filter((line) => line.depth === 0 && line.title.includes('work')).length, 6);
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
