// Each AppleScript that the binary hands to osascript goes to the real osacompile. It needs Tunnelblick's dictionary.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { launch, lines, read, root, succeed, user } from '../support/cli.mjs';

const OSASCRIPT = `#!/bin/sh\n{ printf '%s\\037' "$@"; echo; } >>"$HOME/calls"; echo EXITING`;

it('compiles the scripts that ask Tunnelblick, connect it and notify', async () => {
  const me = user({}, { 'bin/osascript': OSASCRIPT, 'bin/terminal-notifier': '#!/bin/sh\nexit 1' });
  await me.run(['--connect'], { TB_CONFIG: 'Uni', CONNECT_TIMEOUT: '1' });
  await me.run(['doctor'], { MOCK_DIR: `${root}/mock`, CLUSTER_STATUS_NOTIFY: '1' });

  const scriptOf = (call) => call.split('\x1f').filter((word, i, words) => words[i - 1] === '-e');
  const scripts = new Set(lines(read(`${me.home}/calls`)).map((call) => scriptOf(call).join('\n')));
  assert.equal(scripts.size, 3);
  for (const script of scripts) await succeed(launch(['osacompile', '-o', `${me.home}/script.scpt`, '-e', script]));
});
