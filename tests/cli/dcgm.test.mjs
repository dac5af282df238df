import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import { it } from 'node:test';
import { pick, read, root, user, write } from '../support/cli.mjs';
import { nvidiaFiles } from '../support/node_tree.mjs';

/** `files` are those of the driver and of Slurm's config. */
function site(files = {}) {
  const me = user(
    { SLURMD_NODENAME: 'n1', SLURM_JOB_UID: process.getuid() },
    { 'bin/dcgmi': read(`${root}/tests/support/dcgmi`), ...files },
  );
  const state = `${me.home}/bin/dcgm`;
  async function hook(verb, id, gpus = '0,1', ...flags) {
    const [numbers, visible = numbers] = gpus.split(' as ');
    const env = {
      SLURM_JOB_ID: id,
      SLURM_JOB_GPUS: numbers,
      CUDA_VISIBLE_DEVICES: visible,
      SLURM_JOB_WORK_DIR: me.home,
    };
    const folders = ['--state-dir', 'state', '--json-dir', 'site', '--proc-root', 'proc', '--scheduler-config', 'etc'];
    const result = await me.run(['dcgm', verb, ...folders, ...flags], env);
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
    ['900007', 'n1', 1800014000, 40, 99, null, 2, [0], { power: 20 }],
  );
  assert.match(
    await text(['dcgm', 'report', file]),
    /1.0 GiB\n.*single-bit unknown.*XID 2\n.*power 20%.*\n.*Sat idle +GPU 0\n/,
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

it('reports on the card that Slurm meant, or on none and says why', async () => {
  async function reported(files, gpus) {
    const { hook, home } = site(files);
    const log = (await hook('prolog', 900001, gpus)) + (await hook('epilog', 900001, gpus));
    const cards = [...read(`${home}/dcgm-gpu-stats-n1-900001.out`).matchAll(/GPU ID: (\w+)/g)].map((match) => match[1]);
    return cards.join() + log.replace(/.*statistics: /, '').trim();
  }
  const unordered = nvidiaFiles([2, 3, 0, 1]);
  const byFile = (list) => ({
    'etc/gres.conf': `Name=gpu File=/dev/nvidia${list}`,
    'etc/cgroup.conf': 'ConstrainDevices=yes',
  });
  const unknown = "which of DCGM's cards it has cannot be told";
  assert.equal(await reported({ ...unordered, ...byFile('[0-3]') }, '0,3'), '2,1');
  assert.equal(await reported({ ...unordered, 'etc/gres.conf': 'AutoDetect=nvml' }, '0,3'), '0,3');
  assert.equal(await reported(unordered, '0'), unknown);
  assert.equal(await reported(unordered, '0 as GPU-c'), '2');
  assert.equal(await reported({ ...nvidiaFiles([0, 1, 2]), ...byFile('[1-2]') }, '0'), '1');
  assert.equal(await reported({}, '1 as MIG-1111'), 'DCGM keeps none for MIG slices');
  assert.equal(await reported(nvidiaFiles([0, 1, 2], [1]), '0'), '0');
  assert.equal(await reported(nvidiaFiles([0, 1, 2], [1]), '2'), unknown);
});

it("deletes no other job's group after the host engine has restarted", async () => {
  const { hook, left, state, home } = site();
  await hook('prolog', 900007, '0');
  fs.rmSync(state, { recursive: true });
  await hook('prolog', 900008, '1');
  await hook('epilog', 900007, '0');
  assert.equal(await hook('epilog', 900008, '1'), '');
  assert.match(read(`${home}/dcgm-gpu-stats-n1-900008.out`), /GPU ID: 1/);
  assert.deepEqual([left(), fs.readdirSync(`${home}/state`)], [[], []]);
});

it('gives no job the energy of a card that it shared, and keeps the longest retention', async () => {
  const { hook, json, text, state, home } = site();
  await hook('prolog', 900001, '0,1', '--keep-days', '2');
  await hook('prolog', 900002, '1', '--keep-days', '1');
  await hook('prolog', 900003, '2', '--keep-days', '1');
  for (const id of [900001, 900002, 900003]) await hook('epilog', id, '3');
  assert.deepEqual(read(`${state}/calls`).match(/-m \d+/g), ['-m 172800', '-m 172800', '-m 86400']);
  const { reports, users } = await json(['dcgm', 'report', '--json', 'site']);
  assert.deepEqual(
    reports.map((report) => pick(report, 'shared', 'energy_joules', 'card_energy_joules')),
    [
      [true, null, 1800002000],
      [true, null, 900002000],
      [false, 900003000, 900003000],
    ],
  );
  assert.deepEqual(pick(users[0], 'energy_joules', 'reports_without_energy'), [900003000, 2]);
  assert.match(
    await text(['dcgm', 'report', 'dcgm-gpu-stats-n1-900002.out']),
    /unknown; it shared its cards, which used 250 kWh/,
  );
  assert.deepEqual(fs.readdirSync(`${home}/state`), []);
});

const table = (cards, rows) =>
  cards
    .map(
      (card) =>
        `| GPU ID: ${card} |\n${Object.entries(rows)
          .map((row) => `| ${row.join(' | ')} |\n`)
          .join('')}`,
    )
    .join('');

it('finds shared cards in older reports by their times', async () => {
  const during = (card, from, to) =>
    table([card], {
      'Start Time': `Mon Mar  2 ${from} 2026`,
      'End Time': `Mon Mar  2 ${to} 2026`,
      'Energy Consumed': 9,
    });
  const me = user(
    {},
    {
      'dcgm-gpu-stats-n1-1.out': during(0, '10:00:00', '14:00:00'),
      'dcgm-gpu-stats-n1-2.out': during(0, '11:00:00', '11:30:00'),
      'dcgm-gpu-stats-n1-3.out': during(0, '13:00:00', '15:00:02'),
      'dcgm-gpu-stats-n1-4.out': during(0, '15:00:00', '16:00:00'),
      'dcgm-gpu-stats-n1-5.out': during(1, '10:00:00', '16:00:00'),
      'dcgm-gpu-stats-n2-6.out': during(0, '10:00:00', '16:00:00'),
    },
  );
  const { reports } = await me.json(['dcgm', 'report', '--json', '.']);
  assert.deepEqual(
    reports.map((report) => report.energy_joules),
    [null, null, null, 9, 9, 9],
  );
});

it("tells the job's own figures from the cards', and writes them as people would", async () => {
  const me = user(
    {},
    {
      summed: table([0, 1, 2, 3], {
        'Due to - Power (%)': 320,
        '- Thermal (%)': 0,
        'Energy Consumed': 1e9,
        'Single Bit ECC Errors': 0,
        'Double Bit ECC Errors': 0,
      }),
      nanoseconds: table([0], {
        'Due to - Power (%)': 80000,
        '- Thermal (%)': 0,
        'Energy Consumed': 120,
        'Double Bit ECC Errors': 3,
        'PCIe Replay Warnings': 40,
      }),
      summary: '| Summary |\n| Due to - Power (%) | 90 |\n',
    },
  );
  const { reports } = await me.json(['dcgm', 'report', '--json', 'summed', 'nanoseconds', 'summary']);
  assert.deepEqual(
    reports.map((report) =>
      pick(report, 'throttled_percent', 'ecc_single', 'ecc_double', 'card_ecc_double', 'pcie_replays'),
    ),
    [
      [{ power: 80, thermal: 0 }, null, 0, 0, null],
      [{ thermal: 0 }, null, null, 3, null],
      [{}, null, null, null, null],
    ],
  );
  assert.match(await me.text(['dcgm', 'report', 'summed']), / 1111 kWh\n[^]*power 80% of the time\n/);
  assert.match(
    await me.text(['dcgm', 'report', 'nanoseconds']),
    / 120 J\n[^]*double-bit unknown \(the cards count 3,[^]*power for an unknown share/,
  );
});

it('exits 0 and says why, whatever goes wrong', async () => {
  const { hook, state } = site();
  assert.match(await hook('prolog', 'x'), /SLURM_JOB_ID/);
  assert.match(await hook('prolog', 900001, '0', '--nope'), /--nope/);
  assert.match(await hook('prolog', 900001, '0', '--dcgmi', '/nonexistent'), /cannot run/);
  write(`${state}/down`, '');
  assert.match(await hook('prolog', 900002, '0'), /-a 0: Error: Unable to connect/);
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
