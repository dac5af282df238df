// The installer in a scratch home, and what else is shipped.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { it } from 'node:test';
import { binary, folder, launch, lines, read, root, succeed, until, user, write } from '../support/cli.mjs';
import { during } from '../support/servers.mjs';

const widgets = 'Library/Application Support/Übersicht/widgets';
const wrapper = '.config/cluster-widget/cluster-status.sh';
const config = '.config/cluster-widget/config';

function mac(files) {
  const me = user(
    {},
    {
      'bin/defaults': `#!/bin/sh\n[ "$2" = com.ameba.SwiftBar ] && echo '~/my plugins'`,
      [`${widgets}/clock.jsx`]: 'x',
      'my plugins/cpu.sh': 'x',
      ...files,
    },
  );
  const tree = () =>
    Object.fromEntries(
      fs
        .readdirSync(me.home, { recursive: true })
        .filter((name) => fs.statSync(`${me.home}/${name}`).isFile())
        .map((name) => [name, fs.readFileSync(`${me.home}/${name}`, 'latin1')]),
    );
  const install = (...flags) =>
    succeed(launch([`${root}/install.sh`, '--yes', '--binary', binary, ...flags], { env: me.env }));
  const frontEnds = () => [widgets, 'my plugins'].map((dir) => fs.readdirSync(`${me.home}/${dir}`).join(' '));
  return { ...me, tree, install, frontEnds };
}

it('installs afresh, twice, and undoes it, keeping config and history', async () => {
  const me = mac({ '.local/share/cluster-widget/history.db': 'past' });
  const before = me.tree();
  assert.match(await me.install(), /Demo · 18 of 96 GPUs[^]*SSH_HOST=your-login-node\n$/);
  assert.deepEqual(me.frontEnds(), ['clock.jsx cluster-status.widget', 'cluster-status.stream.sh cpu.sh']);
  assert.equal(lines(read(`${me.home}/${wrapper}`)).length, 2);
  const own = `MOCK_DIR=${root}/mock\nCLUSTER_NAME=Mine\n`;
  write(`${me.home}/${config}`, own);
  const inode = () => fs.statSync(`${me.home}/.local/bin/cluster-status`).ino;
  const [names, first] = [Object.keys(me.tree()), inode()];
  assert.match(await me.install(), /Mine · 10 of 20 GPUs/);
  assert.deepEqual([Object.keys(me.tree()), inode() === first], [names, false]);
  assert.equal(
    JSON.parse(await succeed(launch([`${me.home}/${wrapper}`], { env: { HOME: me.home } }))).cluster,
    'Mine',
  );
  await me.install('--uninstall');
  fs.rmSync(`${me.home}/.cache`, { recursive: true });
  assert.deepEqual(me.tree(), { ...before, [config]: own });
});

it("leaves the script's front ends until told to swap them, and puts all back", async () => {
  const runs = `#!/bin/sh\n~/${wrapper} --swiftbar`;
  const me = mac({
    [wrapper]: '#!/bin/bash\nold',
    [config]: `MOCK_DIR=${root}/mock`,
    [`${widgets}/cluster-queue.widget/index.jsx`]: 'old',
    'my plugins/gpus.15s.sh': runs,
  });
  const before = me.tree();
  await me.install();
  assert.deepEqual(me.frontEnds(), ['clock.jsx cluster-queue.widget', 'cpu.sh gpus.15s.sh']);
  assert.match(await succeed(launch([`${me.home}/my plugins/gpus.15s.sh`], { env: me.env })), /^GPU free 10\/20/);
  for (const flags of [['--replace-front-ends'], []]) {
    await me.install(...flags);
    assert.deepEqual(me.frontEnds(), ['clock.jsx cluster-status.widget', 'cluster-status.stream.sh cpu.sh']);
  }
  await me.install('--uninstall');
  fs.rmSync(`${me.home}/.cache`, { recursive: true });
  assert.deepEqual(me.tree(), before);
});

it('installs nothing from a file that is not the program', async () => {
  const me = mac();
  const before = me.tree();
  await assert.rejects(me.install('--binary', '/usr/bin/true'), /does not run here.* Is it the one for \w+ on \w+\?/);
  assert.deepEqual(me.tree(), before);
});

it('takes the program and the card out of quarantine, before it runs the program', async () => {
  const me = mac({
    'bin/xattr': '#!/bin/sh\necho "$*" >>"$HOME/lifted"',
    download: `#!/bin/sh\ngrep -q "com.apple.quarantine $0" "$HOME/lifted" || [ -x "$HOME/.local/bin/cluster-status" ] || kill -9 $$\nexec '${binary}' "$@"`,
  });
  assert.match(await me.install('--binary', `${me.home}/download`), /That was the demo/);
  assert.match(read(`${me.home}/lifted`), /^-d -r com.apple.quarantine .*widgets\/cluster-status.widget$/m);
});

it("tells those who come from the script that their jobs' GPU rows are off, unless they have chosen", async () => {
  const source = `MOCK_DIR=${root}/mock\n`;
  for (const [files, isTold] of [
    [{ [wrapper]: '#!/bin/bash\nold', [config]: `${source}#JOB_GPU_USAGE=1` }, true],
    [{ [wrapper]: '#!/bin/bash\nold', [config]: `${source}export JOB_GPU_USAGE=0` }, false],
    [{}, false],
  ]) {
    const me = mac(files);
    assert.equal(
      /JOB_GPU_USAGE is 0 by default[^]*set JOB_GPU_USAGE=1 in .*config\n$/.test(await me.install()),
      isTold,
    );
    assert.doesNotMatch(await me.install(), /JOB_GPU_USAGE/);
  }
});

it("replaces an earlier release's wrapper, and does not take it for the script", async () => {
  const me = mac({ [wrapper]: '#!/bin/sh\nexec "$HOME/.local/bin/cluster-status" "$@"\n' });
  assert.doesNotMatch(await me.install(), /Moved/);
  await me.install('--uninstall');
  assert.equal(fs.existsSync(`${me.home}/${wrapper}`), false);
});

it('keeps the wrapper and the actions of a running menu working when the program moves', async (t) => {
  const me = mac();
  await me.install();
  const [installed, link] = [`${me.home}/.local/bin/cluster-status`, `${me.home}/bin/cluster-status`];
  const stream = during(t, launch([installed, '--demo', '--swiftbar-stream', '--follow'], { env: me.env }));
  const refreshRuns = (text) => [...text.matchAll(/^Refresh \| bash=(\S+)/gm)].pop()?.[1];
  await until('the menu', () => refreshRuns(stream.output.stdout) === installed);

  // As a package manager keeps it: a link to a folder that is named after the version.
  fs.mkdirSync(`${me.home}/1.0`);
  fs.symlinkSync(`${me.home}/1.0/cluster-status`, link);
  fs.renameSync(installed, `${me.home}/1.0/cluster-status`);
  await until('the menu to follow', () => refreshRuns(stream.output.stdout) === link);
  for (const program of [`${me.home}/${wrapper}`, 'cluster-status', 'bin/cluster-status']) {
    const menu = await succeed(launch([program, '--demo', '--swiftbar'], { env: me.env, cwd: me.home }));
    assert.equal(refreshRuns(menu), link);
  }
});

it('packs an archive that runs and installs outside the checkout', async () => {
  const dir = folder();
  await succeed(launch(['cpack', '--config', `${path.dirname(binary)}/CPackConfig.cmake`], { cwd: dir }));
  await succeed(launch(['sh', '-c', 'tar xzf *.tar.gz --strip-components 1'], { cwd: dir }));
  const me = mac();
  assert.match(
    await succeed(launch([`${dir}/share/cluster-status/install.sh`], { env: me.env, cwd: '/' })),
    /18 of 96 GPUs/,
  );
  assert.deepEqual(Object.keys(me.tree()).filter((name) => /man1|completion|zsh/.test(name)).length, 3);
});

it('completes commands and flags in bash and zsh', async () => {
  const bash = (...words) =>
    succeed(
      launch([
        'bash',
        '-c',
        `. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cluster_status "$1"; echo "\${COMPREPLY[*]}"`,
        `${root}/src/share/cluster-status.bash`,
        binary,
        ...words,
      ]),
    );
  const zsh = (...words) =>
    succeed(
      launch([
        'zsh',
        '-fc',
        `compadd() { print -r -- \${@:#--} }; _describe() { print \${\${(P)2}%%:*} }; words=("$@"); CURRENT=$#; PREFIX=$words[-1]; f() { . $1 }; f $0`,
        `${root}/src/share/_cluster-status`,
        binary,
        ...words,
      ]),
    );
  for (const complete of [bash, zsh]) {
    assert.match(await complete('do'), /\bdoctor\b/);
    assert.match(await complete('fit', '--wa'), /--wait/);
    assert.match(await complete('dcgm', 'pro'), /prolog/);
  }
});

it('loads no library from the current folder', async () => {
  const me = user({}, { 'libm.so.6': 'not a library', 'libc.so.6': 'not a library' });
  assert.match(await me.text(['--version']), /^cluster-status /);
});

it('has every command and mode in the man page', async () => {
  const manual = read(`${root}/docs/cluster-status.1`).replaceAll('\\-', '-');
  const names = [...(await user().text(['--help'])).matchAll(/^ {2}([a-z-]{3,})/gm)].map((match) => match[1]);
  assert.ok(names.length > 20);
  for (const name of names) assert.match(manual, new RegExp(`^\\.BI? "?${name}\\b`, 'm'));
});
