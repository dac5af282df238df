// What people see of the demo. UPDATE_GOLDEN=1 writes the files again; read the difference before you commit it.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { binary, read, root, user, write } from '../support/cli.mjs';

const views = {
  terminal: [['--plain'], { SHOW_NODES: '1', GPU_ONLY: '0' }],
  'terminal-zh': [['--plain'], { UI_LANG: 'zh' }],
  swiftbar: [['--swiftbar']],
  jobs: [['jobs']],
  fit: [['fit', 'a100:4', '-t', '2:00:00']],
};
for (const [name, [args, env]] of Object.entries(views)) {
  it(`draws ${name} as in its golden file`, async () => {
    const text = (await user(env).text(['--demo', ...args]))
      .replaceAll(binary, 'BINARY')
      .replace(/(Updated |更新于 |about |预计 )[\d: -]+\d/g, '$1TIME')
      .replace(/\d\d-\d\d \d\d:\d\d/g, 'DATE');
    const file = `${root}/tests/golden/${name}.txt`;
    if (process.env.UPDATE_GOLDEN) write(file, text);
    assert.equal(text, read(file));
  });
}
