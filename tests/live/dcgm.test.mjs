import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { read, root, until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';

withLab("DCGM in Slurm's Prolog and Epilog", {}, (lab) => {
  const state = `${lab.dir}/bin/dcgm`;
  const left = () => ['groups', 'jobs'].flatMap((name) => fs.readdirSync(`${state}/${name}`));
  const drained = () => until('the queue to empty', async () => (await lab.admin('squeue -h')) === '', 240);

  it('gives each of 70 jobs its report, and leaves no group', async () => {
    const dcgmi = write(`${lab.dir}/bin/dcgmi`, read(`${root}/tests/support/dcgmi`));
    write(
      `${lab.dir}/run/hook`,
      `#!/bin/sh\nPATH=/usr/bin:/bin exec ${lab.binary} dcgm $1 --dcgmi ${dcgmi} --timeout 60 2>>${lab.dir}/log/dcgm\n`,
    );
    const ids = (
      await lab.sh('alice', 'for i in $(seq 70); do sbatch --parsable -p all --gres=gpu:1 --wrap true; done')
    ).split('\n');
    await drained();
    for (const id of ids) {
      const name = fs
        .readdirSync(lab.home('alice'))
        .find((file) => file.startsWith('dcgm-') && file.endsWith(`-${id}.out`));
      const file = `${lab.home('alice')}/${name}`;
      assert.equal(fs.statSync(file).uid, +lab.account('alice')[2]);
      assert.deepEqual(
        [...read(file).matchAll(/Joules\) +\| (\d+)/g)].map((match) => match[1]),
        [`${id}000`],
      );
    }
    assert.deepEqual([ids.length, left(), read(`${lab.dir}/log/dcgm`)], [70, [], '']);
    assert.equal(await lab.admin('sinfo -h -R'), '');
  });

  it("shows an ended job's report in jobs ID", async () => {
    const id = await lab.submit('alice', '-w a2 --gres=gpu:2', 'true');
    await drained();
    assert.match(
      await lab.client().text(['jobs', id]),
      new RegExp(`GPU report for job ${id} on a2[^]*Sat idle +GPU 0`),
    );
  });

  it('writes nowhere that the user could not', async () => {
    const id = await lab.submit('alice', `--gres=gpu:1 -D ${lab.dir}/etc -o /dev/null`, 'true');
    await drained();
    assert.match(read(`${lab.dir}/log/dcgm`), new RegExp(`cannot write job ${id}'s report .* as user alice`));
    assert.deepEqual([fs.readdirSync(`${lab.dir}/etc`).filter((name) => name.startsWith('dcgm')), left()], [[], []]);
  });
});
