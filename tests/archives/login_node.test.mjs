// What a user and an admin do with a Linux archive, on a real cluster whose users may come from LDAP.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { archiveOf, unpack } from '../support/archives.mjs';
import { folder, read, root, succeed, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';
import { DORA, startDirectory } from '../support/ldap.mjs';
import { nodeTree } from '../support/node_tree.mjs';

// It makes arm64 programs runnable in a user namespace of its own, and changes nothing outside that.
const WITH_EMULATOR = String.raw`#!/bin/sh
exec unshare --map-root-user --mount sh -ec '
  mount -t binfmt_misc binfmt_misc /proc/sys/fs/binfmt_misc
  printf %s ":arm64:M:18:\xb7\x00::/usr/bin/qemu-aarch64-static:F" >/proc/sys/fs/binfmt_misc/register
  exec unshare "$@"' - --map-user="$(id -u)" --map-group="$(id -g)" "$@"`;

withLab('a login node with no compiler', {}, (lab) => {
  for (const [target, name, prefix] of [
    ['linux-x86_64', 'alice', []],
    ['linux-arm64', 'bob', [write(`${folder()}/emulate`, WITH_EMULATOR)]],
  ]) {
    it(`installs ${target} for a user, who then sees the cluster and their job`, async (t) => {
      const download = `${folder()}/download.tar.gz`;
      fs.copyFileSync(archiveOf(target), download);
      await lab.running(name, `-J of-${name} -p cpu`);

      const steps = `tar xzf ${download} && cluster-status-*/install.sh && rm -r cluster-status-*`;
      const installing = lab.run(name, [...prefix, 'sh', '-c', steps]);
      assert.match(await succeed(installing), new RegExp(`^Installed [^]* GPUs available[^]*of-${name}`));
      t.diagnostic(`from the archive to the live view in ${(await installing).ms} ms`);

      const wrapper = lab.run(name, [...prefix, '.config/cluster-widget/cluster-status.sh', '--refresh']);
      const document = JSON.parse(await succeed(wrapper));
      assert.deepEqual([document.error, document.my_jobs.map((job) => job.name)], ['', [`of-${name}`]]);
    });
  }

  it("knows a user of the LDAP directory, with that user's home and groups", async (t) => {
    await startDirectory(t, lab);
    const program = `${await unpack('linux-x86_64')}/bin/cluster-status`;

    const tree = nodeTree([{ id: 7, cpus: [0, 1], threads: 'R', uid: DORA.uid }]);
    const node = JSON.parse(await succeed(lab.run('root', [program, 'agent', '--once', ...tree.flags])));
    assert.equal(node.jobs[7].user, 'dora');

    const asDora = ['setpriv', '--reuid', DORA.uid, '--regid', DORA.uid, '--clear-groups', 'env', '-u', 'HOME'];
    const doctor = await lab.run('root', [...asDora, program, 'doctor']);
    assert.ok(doctor.stdout.includes(`${DORA.home}/.config/cluster-widget/`), doctor.stdout);

    // Only her project's group may write here.
    const project = folder();
    fs.chownSync(project, 0, DORA.project);
    fs.chmodSync(project, 0o770);
    const dcgmi = write(`${folder()}/dcgmi`, read(`${root}/tests/support/dcgmi`));
    const job = { SLURM_JOB_ID: 7, SLURM_JOB_USER: 'dora', SLURM_JOB_GPUS: 0, SLURM_JOB_WORK_DIR: project };
    for (const hook of ['prolog', 'epilog']) {
      assert.equal((await lab.run('root', [program, 'dcgm', hook, '--dcgmi', dcgmi], job)).stderr, '');
    }
    assert.deepEqual(
      fs.readdirSync(project).map((name) => fs.statSync(`${project}/${name}`).uid),
      [DORA.uid],
    );
  });
});
