// Made-up sweeps of alice's, in the text that squeue and sacct print for them.
import { folder, node } from './cli.mjs';

export const NOW = Math.floor(Date.now() / 1000);
const TRES = 'cpu=4,mem=16G,node=1,billing=4,gres/gpu=1';
const DIR = '/home/alice/projects/ablation';
const row = (cells) => cells.join('\x1f');

/** A row of the user's own jobs. */
export function queued({ id, name = 'sweep', state = 'PENDING', reason = 'Priority', dependency = '(null)', end }) {
  const ran = state !== 'PENDING';
  const owner = ['gpu', 'alice', 'lab', 'vision', 'normal'];
  const times = [NOW - 80000, ran ? (end ?? NOW) - 360 : 'N/A', end ?? 'N/A'];
  const files = [`${DIR}/slurm-${id}.out\x1d\x1d1\x1d0`, DIR, `${DIR}/train.sh`];
  const use = [ran ? '6:00' : '0:00', '2:00:00', ran ? 'n1' : '', 4];
  const ask = [1, 1, TRES, 'gres:gpu:1', 'N/A', 'N/A'];
  const exit = state === 'FAILED' ? 256 : 0;
  return `${row([id, parseInt(id), state, ...ask, ...owner, ...use, ...times, reason, dependency, exit, ...files, name])}\x1e\n`;
}

/** A row of everyone's jobs. */
export const inQueue = ({ id, reason = 'Priority' }) =>
  `gpu|PENDING|alice|${id}|${NOW - 80000}|N/A|vision|normal|(null)|1000|2:00:00|(null)||N/A|4|1|${TRES}|gres:gpu:1|N/A|N/A|${reason}\n`;

/** A job of six minutes on one GPU in the accounting, with its batch step. */
export function accounted({ id, name = 'sweep', state = 'COMPLETED', end }) {
  const ran = state !== 'PENDING';
  const run = ran ? [end - 360, end, '00:06:00'] : ['Unknown', 'Unknown', '00:00:00'];
  const exit = state === 'FAILED' ? '1:0' : '0:0';
  const [nodes, given] = ran ? ['n1', TRES] : ['None assigned', ''];
  const job = [id, parseInt(id), state, 'gpu', 'alice', 'lab', 'vision', 'normal', NOW - 80000, ...run, '02:00:00'];
  const step = [`${id}.batch`, `${parseInt(id)}.batch`, state, '', '', '', 'vision', '', run[0], ...run, ''];
  return (
    `${row([...job, nodes, exit, given, TRES, '', DIR, name, 'sbatch train.sh'])}\n` +
    (ran ? `${row([...step, nodes, exit, given, '', '2097152K', '', 'batch', ''])}\n` : '')
  );
}

/** A MOCK_DIR. The accounting lists the waiting jobs too, as a real one does. */
export const sweepMock = ({ waiting = [], ended = [], lately = [] }) =>
  folder({
    now: `${NOW} +0000\n`,
    identity: 'user=alice\n',
    scontrol: node('n1'),
    myjobs: [...waiting, ...lately].map(queued).join(''),
    squeue: waiting.map(inQueue).join(''),
    sacct: [...ended, ...waiting.map((job) => ({ ...job, state: 'PENDING' }))].map(accounted).join(''),
  });
