// What people see of the demo. UPDATE_GOLDEN=1 writes the files again; read the difference before you commit it.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { binary, read, root, user, write } from '../support/cli.mjs';

// It is about noon there, so that no time of this morning gets a date before it.
const TZ = `NOON${new Date().getUTCHours() - 12}`;
const views = {
  terminal: [['--plain']],
  'terminal-narrow': [['--plain'], { COLUMNS: '60' }],
  partitions: [['--by', 'partition'], { GPU_ONLY: '0' }],
  'terminal-zh': [['--plain'], { UI_LANG: 'zh' }],
  swiftbar: [['--swiftbar']],
  jobs: [['jobs']],
  who: [['who']],
  fit: [['fit', 'a100:2', '-t', '2:00:00']],
};
for (const [name, [args, env]] of Object.entries(views)) {
  it(`draws ${name} as in its golden file`, async () => {
    const text = (await user({ ...env, TZ }).text(['--demo', ...args]))
      .replaceAll(binary, 'BINARY')
      .replace(/As of [\d:]+/, 'As of TIME')
      .replace(/(\d\d-\d\d )?\b\d\d:\d\d(?![:\d])(?! \/)/g, 'TIME');
    const file = `${root}/tests/golden/${name}.txt`;
    if (process.env.UPDATE_GOLDEN) write(file, text);
    assert.equal(text, read(file));
  });
}
