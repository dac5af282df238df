// The lines that `fit` prints, handed to the real sbatch beside their scripts.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';

// Each has a script's directives, more words for `fit`, and how many GPUs the job is then to get.
const STARTING = [
  ['-p gpu --comment=try\\#4 --gres=gpu:3', [], 3],
  ['-p gpu --cluster=lab --gpus-per-node=4', [], 4],
  ['-p gpu --nodes=2 --ntasks=1 --gres=gpu:2', [], 2],
  ['-p l40 --gpus=1 --gres=gpumem:40g', [], 1],
  ['-p secret --gres=gpu:v100:2', [], 2],
  ['-p cpu,gpu --ntasks=2 --ntasks-per-gpu=1', [], 2],
  ['-p gpu -N2 --gres=gpu:4 --gpus-per-node=4', ['a100'], 8],
  ['-p gpu -N2 --gpus-per-node=4 --gpus-per-task=4 --exclusive', [], 8],
  ['-p gpu --gpus=a100', [], 1],
  ['-p gpu -N1 -c2 --gpus-per-task=3', ['a100'], 3],
  ['-p gpu --gpus=8 --ntasks-per-node=4', [], 8],
  ['-p gpu --gpus=8', ['2'], 2],
  ['-p gpu --gpus=a100:8 -N2', ['1'], 2],
  ['-p gpu --gpus-per-task=1 -n4', ['2xa100'], 2],
  ['-p gpu --gres=gpu:1 -n2', ['-vN2', '-t', '2h'], 2],
  ['-p gpu --gres=gpu:1 --mem-per-cpu=0', [], 1],
  ['-p gpu --gres=gpu:1\n#PBS -l nodes=2:ppn=2', [], 2],
];
const REFUSED = [
  '-p gpu --comment=try\\#4 --gres=gpu:6',
  '-p gpu --gres=gpu:1 --mem=3G --mem-per-gpu=4G',
  '-p gpu --gres=gpu:1 --exclude=a2,a9',
  '-p gpu --gres=gpu:1 --nodelist=v1',
  '-p l40 --gpus=1 --gres=gpumem:50g',
  '-p gpu --gpus=6 --gpus-per-node=4',
  '-p gpu --gpus=8 --ntasks-per-node=1',
  '-p gpu --gres=gpu:1 -t 2h',
];

withLab('job scripts against sbatch', { accounting: true }, (lab) => {
  const scriptWith = (directives) =>
    write(`${lab.home('alice')}/job.sh`, `#!/bin/sh\n#SBATCH ${directives}\nsleep 900\n`);
  const fit = (client, ...words) => client.run(['fit', '--json', '--refresh', ...words]);
  const optionOf = (result) => JSON.parse(result.stdout).options[0];

  /** Runs the line as the user would, and gives the job's id once it runs. */
  async function submit(line) {
    const id = (await lab.sh('alice', line)).match(/Submitted batch job (\d+)/)[1];
    await lab.reach(id, 'RUNNING');
    return id;
  }

  it('prints lines that start the job with the GPUs that were meant', async () => {
    const client = lab.client();
    for (const [directives, words, gpus] of STARTING) {
      const result = await fit(client, scriptWith(directives), ...words);
      assert.equal(result.status, 0, `${directives}: ${result.stdout}${result.stderr}`);
      const id = await submit(optionOf(result).command);
      assert.match(
        await lab.admin(`squeue -a -h -j ${id} -O tres-alloc:200`),
        new RegExp(`gres/gpu=${gpus}\\b`),
        directives,
      );
      await lab.clear();
    }
  });

  it('says no to the scripts that sbatch refuses', async () => {
    const client = lab.client();
    for (const directives of REFUSED) {
      const script = scriptWith(directives);
      assert.notEqual((await lab.run('alice', ['sbatch', '--test-only', script])).status, 0, directives);
      assert.ok([1, 2].includes((await fit(client, script)).status), directives);
    }
  });

  it('keeps a hidden partition out of the counts and the options, also after it was named', async () => {
    const client = lab.client();
    assert.equal((await fit(client, '1', '-p', 'secret')).status, 0);
    const names = [
      ...(await client.json()).partitions.map(({ name }) => name),
      ...JSON.parse((await fit(client, '1')).stdout).options.map(({ partition }) => partition),
    ];
    assert.deepEqual(
      names.filter((name) => ['secret', 'vip'].includes(name)),
      [],
    );
    assert.match((await client.run(['fit', '1', '-p', 'vip'])).stdout, /only for group vip/);
  });

  it("follows the defaults in the login node's profile, whatever else that starts", async () => {
    const profile = write(`${lab.home('alice')}/.bash_profile`, 'sleep 60 &\nexport SBATCH_PARTITION=v100\n');
    const result = await fit(lab.client(), scriptWith('-p gpu --gres=gpu:1'));
    write(profile, '');
    assert.equal(optionOf(result).partition, 'v100');
    assert.match(result.stderr, /SBATCH_PARTITION=v100/);
  });

  it('prints a line for a shell that srun takes', async () => {
    const { command } = optionOf(await fit(lab.client(), '2', '--interactive', '--vram', '40G', '-p', 'gpu'));
    const shell = lab.run('alice', ['script', '-qec', command, '/dev/null'], { SHELL: '/bin/sh' }, { input: null });
    shell.child.stdin.write('echo cards=$SLURM_GPUS_ON_NODE\n');
    await until('the shell', () => /cards=\d/.test(shell.output.stdout));
    shell.child.stdin.end('exit\n');
    assert.match((await shell).stdout, /cards=2/);
    await lab.clear();
  });

  it('gives up waiting at once for what can never fit', async () => {
    const result = await lab.client().run(['fit', '5', '-p', 'gpu', '--wait', '--timeout', '1h']);
    assert.equal(result.status, 1);
    assert.match(result.stdout, /no wait would help/);
  });

  it('asks sbatch once with --verify, never without, and submits nothing', async () => {
    await lab.reconfigure((text) => `${text}JobSubmitPlugins=require_timelimit\n`);
    await until('the nodes', async () => (await lab.admin('sinfo -h -p gpu -o %T')) === 'idle');
    const client = lab.client();
    const trials = async () => (await lab.calls()).REQUEST_JOB_WILL_RUN ?? 0;
    assert.equal((await fit(client, '1', '-p', 'gpu')).status, 0);
    assert.equal(await trials(), 0);

    const refused = await fit(client, '1', '-p', 'gpu', '--verify');
    assert.equal(refused.status, 1);
    assert.match(JSON.parse(refused.stdout).verification.message, /time limit/i);
    const accepted = await fit(client, scriptWith('-p gpu --gres=gpu:1 -t 10 -J "a b"'), '--verify');
    assert.deepEqual([accepted.status, JSON.parse(accepted.stdout).verification.accepted], [0, true]);
    assert.equal(await trials(), 2);
    assert.equal(await lab.admin('squeue -a -h'), '');
  });
});
