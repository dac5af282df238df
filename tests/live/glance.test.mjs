// The views on a busy cluster.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { lines, pick } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';
import { readMenu } from '../support/swiftbar.mjs';

withLab('one glance at the campus', { campus: true }, (lab) => {
  const asAlice = (flags, env = '') => lab.sh('alice', `${env} cluster-status ${flags}`);

  it('works on the login node with no config, unless SSH_HOST is given empty', async () => {
    assert.deepEqual(pick(JSON.parse(await asAlice('')), 'error', 'gpu_total'), ['', 118]);
    assert.match(JSON.parse(await asAlice('', 'SSH_HOST=')).error, /SSH_HOST/);
    assert.match(await asAlice('--line'), /^GPU \d+\/100: \d+ H100.* · jobs ✕2 ●1 ○2$/);
  });

  it('fits one screen, at 100 columns and at 60', async () => {
    for (const columns of [100, 60]) {
      const text = await asAlice('--plain', `COLUMNS=${columns}`);
      assert.ok(text.split('\n').length <= 32 && lines(text).every((line) => line.length <= columns), text);
      assert.match(
        text,
        /sweep .*4 of 8 failed[^]*collect .*sweep failed[^]*train [^]*H100 80G[^]*A100 80G[^]*MIG 10G/,
      );
      assert.doesNotMatch(text, /nvidia_|…/);
    }
  });

  it('has a short menu, with jobs and actions before the detail', async () => {
    const menu = readMenu(await asAlice('--swiftbar', 'SHOW_NODES=1'));
    const top = menu.filter((line) => line.depth === 0).map((line) => line.title);
    assert.ok(top.length <= 30, top.join('\n'));
    assert.match(top.join('\n'), /My jobs[^]*H100 80G[^]*Refresh[^]*Partitions \(10\)\nNodes \(21\)/);
    assert.equal(menu.filter((line) => /Closed to you: garcia/.test(line.title)).length, 1);
  });

  it('counts the cards that wait, and the next to come free, as squeue has them', async () => {
    const slices = async () => {
      const { gpu_types: types } = JSON.parse(await asAlice('--refresh'));
      return ['3g.40gb', '1g.10gb'].map((name) => types.find((type) => type.type.endsWith(name)));
    };
    const large = '-p mig --gres=gpu:nvidia_a100_3g.40gb';
    const before = await slices();
    const shortest = await lab.running('bob', `${large}:2 -t 30`);
    const waiting = [await lab.submit('bob', `${large}:2 --array=1-5%3`), await lab.submit('carol', `${large}:4`)];
    await lab.submit('carol', `${large}:1 --hold`);
    for (const id of waiting) await lab.reach(id, 'PENDING');

    const after = await slices();
    assert.deepEqual(
      after.map((type, i) => type.waiting - before[i].waiting),
      [3 * 2 + 4, 0],
    );
    assert.equal(after[0].next_free, Number(await lab.admin(`SLURM_TIME_FORMAT=%s squeue -h -j ${shortest} -o %e`)));
  });
});
