// The test notification of doctor, with stand-ins for the desktop's programs.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { lines, named, read, root, user } from '../support/cli.mjs';

const TAKES_IT = '#!/bin/sh\nprintf "%s\\n" "${0##*/} $*" >>"$HOME/sent"';
const SWIFTBAR = {
  'bin/open': TAKES_IT,
  'bin/pgrep': '#!/bin/sh\n[ "$2" = SwiftBar ]',
  'bin/defaults': `#!/bin/sh\n[ "$2" = com.ameba.SwiftBar ] && echo '~/plugins'`,
  'plugins/gpus.stream.sh': 'exec cluster-status',
};

async function doctor(files, env = { CLUSTER_STATUS_NOTIFY: '1' }) {
  const me = user({ MOCK_DIR: `${root}/mock`, ...env }, { 'bin/osascript': TAKES_IT, ...files });
  const check = named((await me.json(['doctor', '--json'])).checks, 'notifications');
  return { ...check, sent: lines(read(`${me.home}/sent`)) };
}

it('sends one test through the best notifier here, and names its switch', async () => {
  const notifier = { 'bin/terminal-notifier': TAKES_IT };
  for (const [files, call, app] of [
    [{}, /^osascript .*This is a test/, 'Script Editor'],
    [notifier, /^terminal-notifier .*This is a test/, 'terminal-notifier'],
    [{ ...notifier, ...SWIFTBAR }, /^open -g swiftbar:\/\/notify\?plugin=gpus&title=/, 'SwiftBar'],
    [{ ...SWIFTBAR, 'bin/pgrep': '#!/bin/sh\nexit 1' }, /^osascript/, 'Script Editor'],
    [{ 'bin/terminal-notifier': '#!/bin/sh\nexit 1' }, /^osascript/, 'Script Editor'],
  ]) {
    const { status, fix, sent } = await doctor(files);
    assert.deepEqual([status, sent.length], ['ok', 1]);
    assert.match(sent[0], call);
    assert.ok(fix.endsWith(`System Settings, Notifications, ${app}.`), fix);
  }
});

it('says why a test could not be sent', async () => {
  const fails = '#!/bin/sh\necho no session bus >&2; exit 1';
  const { status, detail } = await doctor({ 'bin/osascript': fails, 'bin/notify-send': fails });
  assert.deepEqual([status, detail], ['note', 'the test could not be sent: notify-send failed: no session bus']);
});

it("sends none where notifications are off, or go to the user's own command", async () => {
  for (const env of [{}, { CLUSTER_STATUS_NOTIFY: '1', CLUSTER_STATUS_NOTIFY_COMMAND: 'osascript' }]) {
    const { status, sent } = await doctor({}, env);
    assert.deepEqual([status, sent], ['skip', []]);
  }
});
