// Large made-up inputs.
import { folder, node as nodeWith, random } from '../support/cli.mjs';
import { detail, now } from '../support/past.mjs';

const PARTITIONS = ['a100', 'h100', 'v100', 'l40', 'mig', 'long', 'short', 'debug'];
const WHEN = '2026-01-05T08:00:00';
export const times = (length, make) => Array.from({ length }, (_, i) => make(i));
export const nodeName = (index) => `gpu${String(index).padStart(5, '0')}`;

function nodeLine(index, count, gpus, dice) {
  const name = nodeName(index);
  const drained = dice.chance(3);
  const held = gpus ? `cpu=${gpus * 8},mem=${gpus * 120}G,gres/gpu=${gpus},gres/gpu:a100=${gpus}` : '';
  const features = `a100,ib,nvlink,rack${Math.floor(index / 40)}`;
  return (
    `NodeName=${name} Arch=x86_64 CoresPerSocket=32  CPUAlloc=${gpus * 8} CPUEfctv=64 CPUTot=64 ` +
    `CPULoad=${(dice.below(gpus * 800) / 100).toFixed(2)} AvailableFeatures=${features} ActiveFeatures=${features} ` +
    `Gres=gpu:a100:8(S:0-1) GresDrain=N/A GresUsed=gpu:a100:${gpus}(IDX:${['N/A', '0'][gpus] ?? `0-${gpus - 1}`}) NodeAddr=${name} ` +
    `NodeHostName=${name} Version=22.05.8 OS=Linux 5.14.0-427.el9.x86_64 #1 SMP Wed May 1 19:11:28 UTC 2024  ` +
    `RealMemory=1000000 AllocMem=${gpus * 122880} FreeMem=${10000 + dice.below(980000)} Sockets=2 Boards=1 ` +
    `State=${{ 0: 'IDLE', 8: 'ALLOCATED' }[gpus] ?? 'MIXED'}${drained ? '+DRAIN' : ''} ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A ` +
    `Partitions=${PARTITIONS[Math.floor((index * PARTITIONS.length) / count)]},preempt  BootTime=${WHEN} ` +
    `SlurmdStartTime=${WHEN} LastBusyTime=${WHEN} ` +
    `CfgTRES=cpu=64,mem=1000000M,billing=64,gres/gpu=8,gres/gpu:a100=8 AllocTRES=${held} CapWatts=n/a ` +
    `CurrentWatts=0 AveWatts=0 ExtSensorsJoules=n/s ExtSensorsWatts=0 ExtSensorsTemp=n/s` +
    `${drained ? ` Reason=NHC: GPU fell off the bus [root@${WHEN}]` : ''}\n`
  );
}

/** A MOCK_DIR with full-length node lines. `measured` adds a job for each two held cards, and a sample for each card. */
export function bigMock(nodes, jobs, measured = false) {
  const dice = random(1);
  const held = times(nodes, () => dice.one(0, 1, 2, 4, 7, 8, 8, 8));
  const queueLine = () =>
    `${dice.one(...PARTITIONS)}|${dice.chance(15) ? 'RUNNING' : 'PENDING'}|user${String(dice.below(801)).padStart(4, '0')}\n`;
  const job = (node, pair) =>
    detail({
      id: 1e6 + node * 4 + pair,
      user: `user${dice.below(800)}`,
      submit: now() - dice.below(86400),
      node: nodeName(node),
      cards: `${2 * pair}-${Math.min(2 * pair + 1, held[node] - 1)}`,
    });
  return folder({
    scontrol: times(nodes, (i) => nodeLine(i, nodes, held[i], dice)).join(''),
    squeue: times(jobs, queueLine).sort().join(''),
    jobs: '1234|train|a100|1:23:45|2-00:00:00|gpu00001|gres:gpu:2\n',
    ...(measured && {
      jobdetail: held.flatMap((gpus, node) => times(Math.ceil(gpus / 2), (pair) => job(node, pair))).join(''),
      gpu: times(nodes * 8, (i) => `${nodeName(i >> 3)}, ${i % 8}, A100, 100, 81920, ${dice.below(101)}\n`).join(''),
    }),
  });
}

/**
 * A full cluster as `capture` would save it: every card is held, a third of them by jobs that can be preempted, and
 * each node has plans. The user is one of 800, with a middling priority.
 */
export function queuedMock(nodes, waiting) {
  const dice = random(3);
  const start = now();
  const partitionOf = (node) => PARTITIONS[Math.floor((node * PARTITIONS.length) / nodes)];
  const row = (partition, state, id, { begins = 'N/A', planned = '(null)', node = '', ends = 'N/A', reason }) =>
    `${partition}|${state}|user${dice.below(800)}|${id}|${start - 9000}|${begins}|lab|normal|(null)|${dice.below(100000)}|` +
    `1-00:00:00|${planned}|${node}|${ends}|16|1|cpu=16,mem=240G,node=1,billing=16,gres/gpu=2|gres:gpu:2|N/A|N/A|${reason}\n`;
  const running = times(nodes * 4, (id) =>
    row(dice.chance(33) ? 'preempt' : partitionOf(id >> 2), 'RUNNING', id + 1, {
      begins: start - 600,
      node: nodeName(id >> 2),
      ends: start + 3600 + dice.below(80000),
      reason: 'None',
    }),
  );
  const pending = times(waiting, (id) => {
    const plan = { begins: start + 86400 * (0.5 + Math.floor(id / nodes)), planned: nodeName(id % nodes) };
    const reason = id < nodes * 2 || dice.chance(50) ? 'Priority' : 'QOSMaxGRESPerUser';
    return row(partitionOf(id % nodes), 'PENDING', 1e6 + id, { ...(id < nodes * 2 && plan), reason });
  });
  const partition = (name, settings) => `PartitionName=${name} MaxTime=3-00:00:00 ${settings}\n`;
  return folder({
    now: `${start} +0000\n`,
    identity: 'user=user7\n',
    scontrol: times(nodes, (i) => nodeLine(i, nodes, 8, dice)).join(''),
    squeue: [...running, ...pending].sort().join(''),
    partitions:
      PARTITIONS.map((name) => partition(name, 'PriorityTier=5')).join('') +
      partition('preempt', 'PriorityTier=1 PreemptMode=REQUEUE'),
    config:
      'SelectType = select/cons_tres\nSelectTypeParameters = CR_CORE_MEMORY\nDefMemPerCPU = 4000\n' +
      'PreemptType = preempt/partition_prio\nPriorityWeightFairShare = 100000\nPriorityWeightJobSize = 1000\n',
    assoc_mgr:
      'ClusterName=c Account=lab UserName=user7(7) Partition= DefAssoc=Yes SharesRaw/Norm/Level/Factor=1/1/1/0.50\n',
  });
}

/** The cluster of fill-history at a million jobs in 28 days: its cards are all held, and 100 of its jobs wait. */
export function historyMock(time) {
  const nodes = 580;
  const row = (state, id, gpus, hours, [start, where, end], reason) =>
    `partition0|${state}|user${id % 300}|${id + 1}|${time - 99}|${start}|lab|normal||1|${hours}:00:00||${where}|${end}|` +
    `1|1|cpu=1,gres/gpu=${gpus}||||${reason}\n`;
  const running = times(nodes, (id) => row('RUNNING', id, 8, 2, [time - 99, nodeName(id), time + 7101], 'None'));
  const waiting = times(100, (i) => row('PENDING', nodes + i, 1 << i % 4, 1 + (i % 7), ['N/A', '', 'N/A'], 'Priority'));
  const full = 'Gres=gpu:a100:8 GresUsed=gpu:a100:8 CPUAlloc=1 State=MIXED Partitions=partition0';
  return folder({
    now: `${time} +0000`,
    scontrol: times(nodes, (i) => nodeWith(nodeName(i), full)).join(''),
    squeue: [...waiting, ...running].join(''),
  });
}

/** A CSV log of 20 activities. Cases mostly follow one pipeline, with repeats, swaps and one step in 50 astray. */
export function bigLog(events) {
  const dice = random(2);
  const rows = ['case,activity,timestamp'];
  for (let id = 0, time = 1767225600; rows.length <= events; id++) {
    const steps = [0, 1 + dice.below(3), ...dice.one([4, 5, 6], [5, 4, 6], [4, 6, 5], [6, 5, 4])];
    do steps.push(7, 8 + dice.below(6));
    while (dice.chance(40));
    for (const step of [...steps, 14 + dice.below(6)])
      rows.push(
        `case${id},step${dice.chance(2) ? dice.below(20) : step},${new Date((time += dice.below(9)) * 1000).toISOString()}`,
      );
  }
  return `${folder({ 'log.csv': `${rows.slice(0, events + 1).join('\n')}\n` })}/log.csv`;
}
