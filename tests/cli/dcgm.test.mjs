import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import { it } from 'node:test';
import { pick, read, root, user, write } from '../support/cli.mjs';

function site() {
  const me = user(
    { SLURMD_NODENAME: 'n1', SLURM_JOB_UID: process.getuid() },
    { 'bin/dcgmi': read(`${root}/tests/support/dcgmi`) },
  );
  const state = `${me.home}/bin/dcgm`;
  async function hook(verb, id, gpus = '0,1', ...flags) {
    const env = { SLURM_JOB_ID: id, SLURM_JOB_GPUS: gpus, SLURM_JOB_WORK_DIR: me.home };
    const result = await me.run(['dcgm', verb, '--state-dir', 'state', '--json-dir', 'site', ...flags], env);
    assert.equal(result.status, 0);
    return result.stderr;
  }
  return { ...me, state, hook, left: () => ['groups', 'jobs'].flatMap((name) => fs.readdirSync(`${state}/${name}`)) };
}

it("reports on the job's own cards, and totals a folder by user", async () => {
  const { hook, left, json, text, state } = site();
  for (const id of [900007, 900008])
    assert.equal((await hook('prolog', id, '0,2')) + (await hook('epilog', id, '0,2')), '');
  assert.deepEqual(left(), []);
  assert.match(read(`${state}/calls`), /-e -u 30000 -m 2592000\n/);
  const file = 'dcgm-gpu-stats-n1-900007.out';
  const [report] = (await json(['dcgm', 'report', '--json', file])).reports;
  assert.deepEqual(
    pick(
      report,
      'job',
      'host',
      'energy_joules',
      'util_mean',
      'util_peak',
      'ecc_single',
      'xid_errors',
      'idle_gpus',
      'throttled_percent',
    ),
    ['900007', 'n1', 1800014000, 40, 99, null, 2, [0], { power: 12.5 }],
  );
  assert.match(
    await text(['dcgm', 'report', file]),
    /1.0 GiB\n.*single-bit unknown.*XID 2\n.*power 12.5%.*\n.*Sat idle +GPU 0\n/,
  );
  for (const dir of ['site', '.']) {
    const { users } = await json(['dcgm', 'report', '--json', dir]);
    assert.deepEqual(
      users.map((row) => pick(row, 'user', 'jobs', 'gpu_hours', 'idle_gpus')),
      [[os.userInfo().username, 2, 2, 2]],
    );
  }
});

it('leaks nothing after a requeue, a missed epilog or lost state', async () => {
  const { hook, left, home } = site();
  for (const [verb, id] of [
    ['prolog', 900001],
    ['prolog', 900001],
    ['prolog', 900002],
    ['epilog', 900002],
  ])
    await hook(verb, id);
  assert.deepEqual(left(), []);
  assert.match(read(`${home}/dcgm-gpu-stats-n1-900001.out`), /900001000/);
  await hook('prolog', 900003);
  fs.rmSync(`${home}/state`, { recursive: true });
  await hook('epilog', 900003);
  assert.deepEqual(left(), []);
});

it('exits 0 and says why, whatever goes wrong', async () => {
  const { hook, state } = site();
  assert.match(await hook('prolog', 'x'), /SLURM_JOB_ID/);
  assert.match(await hook('prolog', 900001, '0', '--nope'), /--nope/);
  assert.match(await hook('prolog', 900001, '0', '--dcgmi', '/nonexistent'), /cannot run/);
  write(`${state}/hang`, '');
  for (const verb of ['prolog', 'epilog'])
    assert.match(await hook(verb, 900001, '0', '--timeout', '1'), /no answer in time/);
});

it('takes 0 J from a card that drew power as unknown', async () => {
  const report =
    '| GPU ID: 0 |\n| Energy Consumed (Joules) | 0 |\n| Power Usage (Watts) | Avg: 40, Max: 45, Min: 20 |\n';
  const { reports } = await user({}, { report }).json(['dcgm', 'report', '--json', 'report']);
  assert.deepEqual(pick(reports[0], 'energy_joules', 'power_mean_watts'), [null, 40]);
});

it('reads a summary, and names a file that is no report', async () => {
  const summary =
    '| Summary |\n| Energy Consumed (Joules) | Not Specified |\n| Power Usage (Watts) | Avg: 250.5, Max: N/A, Min: N/A |\n';
  const result = await user({}, { summary, other: 'hello' }).run(['dcgm', 'report', '--json', 'summary', 'other']);
  assert.deepEqual(
    pick(JSON.parse(result.stdout).reports[0], 'energy_joules', 'power_mean_watts', 'power_peak_watts'),
    [null, 250.5, null],
  );
  assert.deepEqual([result.status, /cannot read other/.test(result.stderr)], [1, true]);
});
