// Asks both `fit` and Slurm itself. FIT_REQUESTS and FIT_SEED choose how much, and what.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { named, random, sleep, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';

const places = {
  gpu: ['a1', 'a2'],
  all: ['a1', 'a2', 'v1', 'x1'],
  v100: ['v1'],
  mig: ['m1'],
  shared: ['s1', 'p1'],
  l40: ['k1'],
};
const types = {
  gpu: ['a100'],
  all: ['a100', 'v100'],
  v100: [],
  mig: ['1g.10gb', '3g.40gb'],
  shared: ['t4'],
  l40: ['l40'],
};
const partitions = Object.keys(places);
const unlimited = 'GrpTRES=gres/gpu=-1,cpu=-1 MaxTRESPerJob=gres/gpu=-1 MaxJobs=-1 MaxWall=-1';

withLab('fit against Slurm', { accounting: true }, (lab) => {
  const attempt = (text) => lab.run('root', ['bash', '-c', text]);

  async function reset() {
    await lab.clear();
    await attempt(`scontrol -o show res | grep -o '^ReservationName=[^ ]*' | xargs -rn1 scontrol delete
      for n in a1 a2 v1 x1 m1 s1 p1 k1; do scontrol update node=$n state=resume; done
      for p in ${partitions.join(' ')}; do scontrol update partition=$p state=up AllowAccounts=ALL AllowQos=ALL MaxTime=2-0 MaxNodes=UNLIMITED DefMemPerCPU=100; done
      sacctmgr -i modify user alice set ${unlimited}; sacctmgr -i modify account physics set GrpTRES=gres/gpu=-1
      sacctmgr -i modify qos normal set MaxTRESPU=gres/gpu=-1`);
  }

  async function shuffle({ one, chance, below }) {
    const done = [];
    const act = async (text) => done.push(text) && attempt(text);
    for (let count = 2 + below(6); count > 0; count--) {
      const partition = one(...partitions);
      const gres =
        partition === 'shared' && chance(60) ? one('shard:1', 'shard:4', 'mps:50') : `gpu:${one(1, 1, 2, 3)}`;
      const flags = `-p ${partition} --gres=${gres} -c ${one(1, 1, 2, 6, 8)} --mem=${one(100, 100, 8000, 16000)} -t 20 ${chance(15) ? one('--exclusive', '--exclusive=user') : ''}`;
      const name = one('bob', 'bob', 'carol', 'alice');
      done.push(`${name}: ${flags}`);
      await lab.run(name, ['bash', '-c', `salloc -I --no-shell ${flags}`]);
    }
    const node = () => one(...places[one(...partitions)]);
    if (chance(40)) await act(`scontrol update node=${node()} state=drain reason=test`);
    if (chance(40))
      await act(
        `scontrol create res ReservationName=now start=now duration=120 nodes=${node()} users=${one('bob', 'alice')} flags=ignore_jobs`,
      );
    if (chance(40))
      await act(
        `scontrol create res ReservationName=soon start=now+45minutes duration=60 nodes=${node()} users=root flags=maint`,
      );
    for (let count = below(4); count > 0; count--) {
      await act(
        `scontrol update partition=${one(...partitions)} ${one('state=down', 'state=drain', 'AllowAccounts=biology', 'AllowAccounts=extra', 'AllowQos=high', 'MaxTime=60', 'MaxNodes=1', 'DefMemPerCPU=3000')}`,
      );
    }
    if (chance(40))
      await act(
        `sacctmgr -i modify user alice set ${one('GrpTRES=gres/gpu=3', 'GrpTRES=cpu=6', 'MaxTRESPerJob=gres/gpu=2', 'MaxJobs=1', 'MaxWall=60')}`,
      );
    if (chance(25)) await act('sacctmgr -i modify account physics set GrpTRES=gres/gpu=5');
    if (chance(25)) await act('sacctmgr -i modify qos normal set MaxTRESPU=gres/gpu=2');
    await sleep(300);
    return done;
  }

  function request({ one, chance }) {
    const partition = one(...partitions, 'gpu', 'all');
    const gpus = `${types[partition].length && chance(40) ? `${one(...types[partition])}:` : ''}${one(1, 1, 1, 2, 2, 3, 4)}`;
    const maybe = (percent, flag) => (chance(percent) ? [flag] : []);
    const spread = places[partition].length > 1 && chance(25);
    return [
      `--partition=${partition}`,
      ...(chance(20) && !spread ? [`--gpus=${gpus}`] : [`--gres=gpu:${gpus}`]),
      ...(spread ? ['-N2'] : []),
      ...maybe(40, `-c${one(2, 4, 8)}`),
      ...maybe(40, one('--mem=4G', '--mem=12000', '--mem-per-cpu=3000')),
      ...maybe(70, `-t${one(10, 30, 90, 600)}`),
      ...maybe(8, '--exclusive'),
      ...maybe(8, '--account=extra'),
      ...maybe(8, '--qos=high'),
    ];
  }

  async function granted(flags) {
    const result = await lab.run('alice', ['salloc', '-I', ...flags, 'true']);
    if (result.status === 0) await lab.settle();
    return result;
  }

  it('has two accounts and two QOS to choose from', () =>
    lab.admin(
      'sacctmgr -i add account extra; sacctmgr -i add qos high MaxWall=120; sacctmgr -i add user alice account=extra; sacctmgr -i modify user alice set qos+=high',
    ));

  it('shows the limit, reads a script, says when there is room, and waits for it', async () => {
    const blocker = await lab.running('bob', '--gres=gpu:2 -p l40 -t 30');
    await lab.admin('sacctmgr -i modify user alice set GrpTRES=gres/gpu=3');
    const client = lab.client('REFRESH_INTERVAL=1');
    await lab.running('alice', '--gres=gpu:1 -w a1');
    assert.deepEqual(
      [named((await client.json()).partitions, 'gpu')].map((gpu) => [gpu.gpu_available, gpu.gpu_limit.left]),
      [[7, 2]],
    );
    const script = write(
      `${client.dir}/job.sh`,
      '#!/bin/sh\n#SBATCH -p l40 --gres gpu:l40:2 # both\n#SBATCH --switches=1\nsleep 1\n',
    );
    const refused = await client.run(['fit', script]);
    assert.equal(refused.status, 1);
    assert.match(refused.stdout, /l40 +in about (29|30)m/);
    assert.match(refused.stderr, /--switches .* not modelled/);
    assert.equal((await client.run(['fit', script, '--wait', '--timeout', '1'])).status, 1);
    const waiting = client.run(['fit', script, '--wait', '--timeout', '60']);
    await lab.admin(`scancel ${blocker}`);
    assert.match((await waiting).stdout, /sbatch --partition=l40 --gres=gpu:l40:2 /);
  });

  it("names a time where the QOS's longest is too long for the partition", async () => {
    await reset();
    await lab.admin('scontrol update partition=gpu MaxTime=60');
    const [option] = (await lab.client().json(['fit', '--json', '1', '-p', 'gpu', '-q', 'high'])).options;
    assert.ok(option.sbatch_args.includes('--time=1:00:00'));
    assert.equal((await granted(option.sbatch_args)).status, 0);
  });

  it('never says "fits" where Slurm refuses, and rarely the reverse', async (t) => {
    const wanted = Number(process.env.FIT_REQUESTS ?? 60);
    const dice = random(Number(process.env.FIT_SEED ?? 1));
    const client = lab.client();
    const tally = { asked: 0, fits: 0, falseYes: [], falseNo: [] };
    while (tally.asked < wanted) {
      await reset();
      const state = await shuffle(dice);
      await client.fresh();
      for (let count = 0; count < 15; count++, tally.asked++) {
        const flags = request(dice);
        const answer = JSON.parse((await client.run(['fit', '--json', ...flags])).stdout);
        const result = await granted(answer.fits ? answer.options[0].sbatch_args : flags);
        tally.fits += answer.fits;
        if (answer.fits !== (result.status === 0))
          tally[answer.fits ? 'falseYes' : 'falseNo'].push(
            JSON.stringify({ state, flags, answer, slurm: result.stderr }),
          );
      }
    }
    t.diagnostic(
      `${tally.asked} requests, ${tally.fits} fit, ${tally.falseYes.length} wrong "fits", ${tally.falseNo.length} wrong "does not fit"`,
    );
    tally.falseNo.forEach((entry) => t.diagnostic(entry));
    assert.deepEqual(tally.falseYes, []);
    assert.ok(tally.falseNo.length <= tally.asked * 0.02);
    assert.ok(tally.fits > tally.asked / 5 && tally.fits < (tally.asked * 4) / 5, 'both answers must be common');
  });
});
