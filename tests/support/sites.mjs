// Busy clusters for the lab, each with what its users would ask for.
//
// A site has `options` for the lab, `fill` to load it with jobs, and `partitions`. A partition has the `users` who ask
// there, how often (`weight`), the `types` and `hours` that they ask for, and the `flags` that it needs.
import { random } from './cli.mjs';

const CAMPUS_USERS = ['alice', 'alice', 'alice', 'alice', 'bob', 'carol', 'dmitri', 'elena', 'farid', 'ines', 'zoe'];
const USUAL_HOURS = [0.5, 2, 4, 8, 12, 24, 48];

/** The cluster of campus.sh. `backfill` replaces its settings for backfill. */
export function campus(backfill = '') {
  const partition = (name, more) => ({
    name,
    weight: 1,
    users: CAMPUS_USERS,
    types: [],
    hours: USUAL_HOURS,
    flags: [],
    ...more,
  });
  const owned = (name, users) => partition(name, { users, hours: [4, 24, 96, 168], flags: ['-A', name] });
  return {
    options: { campus: true, switches: { CAMPUS_BACKFILL: backfill } },
    fill: async () => {},
    partitions: [
      partition('gpu', { weight: 6, types: ['nvidia_a100-sxm4-80gb', 'nvidia_l40s', 'tesla_v100-sxm2-32gb'] }),
      partition('gpu-long', { weight: 2, hours: [4, 24, 72, 96, 144] }),
      partition('h100', { weight: 2 }),
      partition('scavenger', { weight: 2, types: ['nvidia_rtx_a6000', 'nvidia_h100_80gb_hbm3'] }),
      partition('debug', { hours: [0.5, 1] }),
      partition('multinode', { hours: [2, 8, 24] }),
      partition('mig', { types: ['nvidia_a100_3g.40gb', 'nvidia_a100_1g.10gb'], hours: [1, 4, 12] }),
      partition('cpu', { withoutGpus: true }),
      owned('chen', ['alice', 'grace']),
      owned('garcia', ['ines', 'hiro']),
    ],
  };
}

const USERS = ['alice', 'bob', 'carol', 'tina', 'finn', 'zoe'];

function randomGroups({ one, below }) {
  const types = ['a100', 'h100', 'a40', 'rtx3090', 'v100'].slice(below(2)).slice(0, 3 + below(2));
  return types.map((type) => {
    const cards = one(4, 4, 8);
    const names = Array.from({ length: 2 + below(3) }, (_, i) => `${type}n${i + 1}`);
    const shape = `Sockets=2 CoresPerSocket=${cards * one(3, 4, 6)} ThreadsPerCore=${one(1, 2)} RealMemory=${cards * one(96000, 128000)}`;
    return { type, cards, names, shape };
  });
}

function randomPolicy({ one }, preemption) {
  const backfill = one(
    'bf_window=20160',
    'bf_window=4320,bf_resolution=600',
    'bf_window=10080,bf_max_job_user=6',
    'bf_max_job_part=8',
  );
  return [
    `SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval=1,bf_max_time=30,${backfill}`,
    'DefMemPerCPU=2000',
    'PriorityType=priority/multifactor',
    'PriorityCalcPeriod=1',
    `PriorityWeightFairshare=${one(10000, 50000)}`,
    `PriorityWeightJobSize=${one(200000, 500000)}`,
    `PriorityFavorSmall=${one('NO', 'YES')}`,
    `PriorityWeightPartition=${one(20000, 60000)}`,
    'PriorityWeightQOS=20000',
    `PriorityWeightTRES=GRES/gpu=${one(0, 50000)}`,
    `PreemptType=preempt/${preemption}`,
    'PreemptMode=REQUEUE',
  ].join('\n');
}

/** A made-up cluster that weighs a job's size and partition. `preemption` is "qos" or "partition_prio". */
export function randomSite(seed, preemption) {
  const dice = random(seed);
  const { one, below } = dice;
  const groups = randomGroups(dice);
  const types = groups.map((group) => group.type);
  const byQos = preemption === 'qos';
  const partition = (name, members, settings, more) => ({
    line: `PartitionName=${name} Nodes=${members.flatMap((group) => group.names)} PriorityJobFactor=${1 + below(10)} ${settings}`,
    ...{
      name,
      weight: 2,
      users: USERS,
      types: members.length > 1 ? types : [],
      hours: USUAL_HOURS,
      flags: [],
      ...more,
    },
  });
  const partitions = [
    ...groups.map((group) => partition(group.type, [group], `DefCpuPerGPU=${one(2, 4, 6)}`)),
    partition('any', groups, 'Default=YES', { weight: 3 }),
    partition('short', groups, 'PriorityTier=8 MaxTime=4:00:00', { weight: 1, hours: [0.5, 2, 4] }),
    partition('owners', groups.slice(-1), 'PriorityTier=20 Hidden=YES', { weight: 1, users: ['carol'] }),
    partition('spare', groups, byQos ? 'AllowQos=low' : 'PriorityTier=1 PreemptMode=REQUEUE', { flags: ['-q', 'low'] }),
  ];

  async function fill(lab) {
    await lab.admin(
      `sacctmgr -i modify qos normal set Priority=10 MaxTRESPU=gres/gpu=${one(14, 20, 32)} ${byQos ? 'Preempt=low' : ''}`,
    );
    const submit = (place, cards) => {
      const flags = [
        ...place.flags,
        '-p',
        place.name,
        '-t',
        60 * one(...place.hours) + below(25) * (place.name !== 'short'),
        `--gres=gpu:${cards}`,
      ];
      return lab.submit(one(...place.users), `-o /dev/null ${flags.join(' ')}`, 'sleep 1000000');
    };
    const cardCount = groups.reduce((sum, group) => sum + group.cards * group.names.length, 0);
    for (let count = 0; count < cardCount * 0.3; count++) await submit(one(...partitions), one(1, 1, 2));
    for (let count = 0; count < cardCount * 0.15; count++) await submit(partitions.at(-1), 1);
    for (let count = 0; count < 24; count++) await submit(one(...partitions), 4);
  }

  const switches = {
    LAB_NODES: groups
      .flatMap(({ type, cards, names, shape }) => names.map((name) => `${name} gpu:${type}:${cards} ${shape}`))
      .join('\n'),
    LAB_PARTITIONS: [
      'PartitionName=DEFAULT PriorityTier=5 PreemptMode=OFF MaxTime=3-0',
      ...partitions.map(({ line }) => line),
    ].join('\n'),
    LAB_TRES: 'gres/gpu',
    LAB_ACCOUNTS: `add qos low
add account physics Fairshare=100
add account biology Fairshare=${one(20, 300)}
add user alice,bob,tina account=physics QOS=normal,low DefaultQOS=normal
add user carol,finn,zoe account=biology QOS=normal,low DefaultQOS=normal`,
  };
  return { options: { accounting: true, extra: randomPolicy(dice, preemption), switches }, fill, partitions };
}
