// The static binaries, each in a root that has no library, no shell and no /etc, and as a user who is not root.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, it } from 'node:test';
import { unpack } from '../support/archives.mjs';
import { folder, launch, root, succeed, until, write } from '../support/cli.mjs';
import { nodeTree } from '../support/node_tree.mjs';
import { addressOf, during, get, redis } from '../support/servers.mjs';

const NOBODY = 65534;
const EMULATORS = { 'linux-x86_64': [], 'linux-arm64': ['qemu-aarch64-static'] };

async function bareRoot(target) {
  const dir = folder();
  fs.copyFileSync(`${await unpack(target)}/bin/cluster-status`, `${dir}/cluster-status`);
  for (const name of EMULATORS[target]) fs.copyFileSync(`/usr/bin/${name}`, `${dir}/${name}`);
  fs.cpSync(`${root}/mock`, `${dir}/mock`, { recursive: true });
  fs.mkdirSync(`${dir}/home`);
  fs.chownSync(`${dir}/home`, NOBODY, NOBODY);
  fs.mkdirSync(`${dir}/dev`);
  await succeed(launch(['cp', '-a', '/dev/null', '/dev/urandom', `${dir}/dev`]));

  const program = [...EMULATORS[target], 'cluster-status'].map((name) => `/${name}`);
  const run = (args, env = {}) =>
    launch(['chroot', `--userspec=${NOBODY}:${NOBODY}`, dir, ...program, ...args], {
      env: { PATH: process.env.PATH, HOME: '/home', MOCK_DIR: '/mock', ...env },
    });
  return { dir, run };
}

for (const target of Object.keys(EMULATORS)) {
  describe(target, () => {
    it('reads a cluster', async () => {
      const { run } = await bareRoot(target);
      assert.match(await succeed(run(['--plain'])), /10 of 20 GPUs/);
    });

    it('writes a history that the real SQLite reads', async () => {
      const { dir, run } = await bareRoot(target);
      await succeed(run(['record', '--once'], { CLUSTER_STATUS_HISTORY_DB: '/home/history.db' }));
      const answer = launch(['sqlite3', `${dir}/home/history.db`, 'PRAGMA integrity_check; PRAGMA user_version']);
      assert.match(await succeed(answer), /^ok\n[1-9]\n$/);
    });

    it('serves pages', async (t) => {
      const { run } = await bareRoot(target);
      const address = await addressOf(during(t, run(['serve', '--port', '0'])));
      assert.match((await get(address)).body, /10 of 20 GPUs/);
    });

    it("stores a node's jobs in Redis", async (t) => {
      const { dir, run } = await bareRoot(target);
      const server = await redis(t, 'secret');
      fs.cpSync(nodeTree([{ id: 7, cpus: [0, 1], threads: 'R' }]).dir, `${dir}/node`, { recursive: true });
      const flags = ['--node', 'n1', '--proc-root', '/node/proc', '--cgroup-root', '/node/cgroup'];
      write(`${dir}/ini`, `[defaults]\nredis_host = 127.0.0.1\nredis_port = ${server.port}\nredis_auth = secret\n`);
      during(t, run(['agent', '-c', '/ini', ...flags]));
      const value = await until('the value', () => server.ask(['get', 'n1']));
      assert.deepEqual(Object.keys(JSON.parse(value).jobs), ['7']);
    });
  });
}

it('lays out the arm64 binary for pages of 64 KB, which Grace nodes have', async () => {
  const segments = await succeed(launch(['readelf', '-lW', `${await unpack('linux-arm64')}/bin/cluster-status`]));
  const alignments = [...segments.matchAll(/^ +LOAD .* (0x\w+)$/gm)].map((match) => Number(match[1]));
  assert.deepEqual([...new Set(alignments)], [65536]);
});
