// How install.sh builds, with stand-ins for cmake and the package managers.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { binary, launch, lines, read, root, succeed, user } from '../support/cli.mjs';

const CMAKE = `#!/bin/sh
if [ "$1" = --build ]; then exec cp '${binary}' "$2/cluster-status"; fi
{ echo "$0"; printf '%s\\n' "$@"; ls "$4"; env; } >"$HOME/configured"`;
const BROKEN = '#!/bin/sh\nexit 1';

/** A user without root, and with a checkout in ~/source. */
function builder(system, files) {
  const me = user(
    {},
    {
      'bin/id': '#!/bin/sh\necho 1000',
      'bin/uname': `#!/bin/sh\necho ${system}`,
      'source/CMakeLists.txt': '',
      'source/install.sh': read(`${root}/install.sh`),
      ...files,
    },
  );
  for (const name of ['config.example', 'docs', 'src']) fs.symlinkSync(`${root}/${name}`, `${me.home}/source/${name}`);
  const install = (env) => succeed(launch([`${me.home}/source/install.sh`, '--yes'], { env: { ...me.env, ...env } }));
  return { ...me, install, configured: () => lines(read(`${me.home}/configured`)) };
}

const MICROMAMBA = {
  'bin/micromamba': '#!/bin/sh\nmkdir -p "$5/bin" && cp "$HOME/new-cmake" "$5/bin/cmake"',
  'new-cmake': CMAKE,
};
const CONDA = {
  'conda/conda-meta/history': '',
  'conda/bin/cmake': BROKEN,
  'conda/envs/torch/bin/cmake': BROKEN,
  'conda/envs/torch/bin/conda-c++': BROKEN,
};

function activeConda({ home, env }) {
  const prefix = `${home}/conda/envs/torch`;
  return {
    CONDA_PREFIX: prefix,
    PATH: `${prefix}/bin:${home}/conda/bin:${env.PATH}`,
    CXX: 'conda-c++',
    CXXFLAGS: `-isystem ${prefix}/include`,
    LDFLAGS: `-Wl,-rpath,${prefix}/lib`,
    CMAKE_PREFIX_PATH: prefix,
    PKG_CONFIG_PATH: `${prefix}/lib/pkgconfig`,
    LD_LIBRARY_PATH: `${prefix}/lib:/modules/gcc/lib64`,
  };
}

it("builds without root with conda-forge's cmake, not the system's", async () => {
  const me = builder('Linux', { ...MICROMAMBA, 'bin/cmake': BROKEN });
  const said = await me.install({ CXX: 'no-such-compiler' });
  assert.match(said, /will install from conda-forge.* cxx-compiler\n[^]*That was the demo/);
});

it("takes nothing from the user's conda environments, and keeps what a module set", async () => {
  const me = builder('Linux', { ...MICROMAMBA, ...CONDA, 'bin/cmake': CMAKE });
  await me.install(activeConda(me));
  const mentions = me.configured().filter((line) => line.includes(`${me.home}/conda`) || line.startsWith('CXX='));
  assert.deepEqual(mentions, []);
  assert.ok(me.configured().includes('LD_LIBRARY_PATH=/modules/gcc/lib64'));
});

it("on macOS builds with Homebrew's prefix alone, and forgets an earlier CMake cache", async () => {
  const me = builder('Darwin', {
    ...CONDA,
    'bin/brew': '#!/bin/sh\nif [ "$1" = --prefix ]; then echo "$HOME/brew"; else echo "$*" >"$HOME/brewed"; fi',
    'brew/bin/cmake': CMAKE,
    'source/build/install/CMakeCache.txt': 'fmt_DIR:PATH=/elsewhere',
  });
  await me.install({ ...activeConda(me), CMAKE_PREFIX_PATH: '/opt/local' });
  assert.match(read(`${me.home}/brewed`), /^install cmake .*hiredis/);
  assert.equal(me.configured()[0], `${me.home}/brew/bin/cmake`);
  assert.deepEqual(
    me.configured().filter((line) => /CMAKE_PREFIX_PATH|CMakeCache|\/conda/.test(line)),
    [`-DCMAKE_PREFIX_PATH=${me.home}/brew`],
  );
});
