// Large mock folders of PBS and LSF. Each node has four cards, on which four jobs run; all other jobs wait. One job in
// a hundred is the user's.
import { folder, read, root } from '../support/cli.mjs';
import { nodeName, times } from './mocks.mjs';

const QUEUES = 10;
const queueName = (i) => `q${i % QUEUES}`;

function jobsOn(nodes, count) {
  return times(count, (i) => ({
    id: 1000000 + i,
    user: i % 100 ? `user${i % 499}` : 'alice',
    queue: queueName(i >> 2),
    node: i < 4 * nodes ? nodeName(i >> 2) : '',
  }));
}

const pbsRecord = (job) => `Job Id: ${job.id}.pbs
    Job_Name = train
    Job_Owner = ${job.user}@login
    job_state = ${job.node ? 'R' : 'Q'}
    queue = ${job.queue}
    ctime = Fri Dec 25 11:47:32 2026
    Hold_Types = n
    mtime = Fri Dec 25 11:47:32 2026
    Resource_List.mem = 1gb
    Resource_List.ncpus = 1
    Resource_List.ngpus = 1
    Resource_List.nodect = 1
    Resource_List.select = 1:ngpus=1
    Resource_List.walltime = 01:00:00
    ${
      job.node
        ? `exec_host = ${job.node}/0\n    exec_vnode = (${job.node}:ngpus=1:mem=1048576kb:ncpus=1)\n    stime = Fri Dec 25 11:47:33 2026`
        : 'comment = Not Running: Insufficient amount of resource: ngpus '
    }
`;

export function pbsMock(nodes, count) {
  const capture = `${root}/tests/captures-pbs-lsf/openpbs-23.06-waiting`;
  const vnode = `${read(`${capture}/pbs_nodes`).split('\n\n')[0]}\n\n`.replace(
    'assigned.ngpus = 3',
    'assigned.ngpus = 4',
  );
  const queue = `${read(`${capture}/pbs_queues`).split('\n\n')[0]}\n\n`;
  const jobs = jobsOn(nodes, count);
  const row = (job) =>
    `${`${job.id}.pbs`.padEnd(31)}train           ${job.user.padEnd(17)}00:00:00 ${job.node ? 'R' : 'Q'} ${job.queue.padEnd(15)}\n`;
  return folder({
    now: read(`${capture}/now`),
    pbs_nodes: times(nodes, (i) =>
      vnode
        .replaceAll('a1', nodeName(i))
        .replace(/gpu_type = .*/, 'gpu_type = a100')
        .replace('gpu,all', queueName(i)),
    ).join(''),
    pbs_queues: times(QUEUES, (i) => queue.replaceAll(' gpu', ` ${queueName(i)}`)).join(''),
    pbs_queue: jobs.map(row).join(''),
    pbs_jobs: jobs
      .filter((job) => job.user === 'alice')
      .map(pbsRecord)
      .join('\n'),
    pbs_all_jobs: jobs.map(pbsRecord).join('\n'),
  });
}

function lsfList(jobs) {
  const [sample] = JSON.parse(read(`${root}/tests/captures-pbs-lsf/lsf-10.1-assembled-busy/lsf_jobs`)).RECORDS;
  const record = (job) => ({
    ...sample,
    JOBID: `${job.id}`,
    STAT: job.node ? 'RUN' : 'PEND',
    QUEUE: job.queue,
    EXEC_HOST: job.node,
    GPU_NUM: '1',
    USER: job.user,
    SUBMIT_TIME: 'Dec 25 10:00',
  });
  return JSON.stringify({ COMMAND: 'bjobs', JOBS: jobs.length, RECORDS: jobs.map(record) }, null, 2);
}

export function lsfMock(nodes, count) {
  const jobs = jobsOn(nodes, count);
  const names = times(nodes, nodeName);
  const cards = (name) =>
    times(4, (i) => `${(i ? '' : name).padEnd(26)}${i} NVIDIAA100_SXM4_80GB 61.2G 0M 1 1 0 0\n`).join('');
  const group = (i) => `rack${i} ${names.filter((name, n) => n % QUEUES === i).join(' ')} ( - )\n`;
  return folder({
    now: '1798196400 +0100',
    lsf_hosts: `HOST_NAME STATUS JL/U MAX NJOBS RUN SSUSP USUSP RSV\n${names.map((name) => `${name} ok - 32 4 4 0 0 0\n`).join('')}`,
    lsf_gpus: `HOST_NAME GPU_ID MODEL MUSED MRSV NJOBS RUN SUSP RSV\n${names.map(cards).join('')}`,
    lsf_groups: `GROUP_NAME HOSTS GROUP_ADMIN\n${times(QUEUES, group).join('')}`,
    lsf_queues: times(QUEUES, (i) => `QUEUE: ${queueName(i)}\nUSERS: all\nHOSTS: rack${i}/\n`).join('\n'),
    lsf_queue: jobs.map((job) => `${job.queue}|${job.node ? 'RUN' : 'PEND'}|${job.user}|${job.id}|0\n`).join(''),
    lsf_jobs: lsfList(jobs.filter((job) => job.user === 'alice')),
    lsf_all_jobs: lsfList(jobs),
  });
}
