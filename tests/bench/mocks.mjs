// Large made-up inputs.
import { folder, random } from '../support/cli.mjs';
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
