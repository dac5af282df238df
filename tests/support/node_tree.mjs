// A compute node's /proc and /sys/fs/cgroup, as files.
import { folder } from './cli.mjs';

/** NVIDIA's driver with a card for each minor, in the order of the bus. Their UUIDs are GPU-a, GPU-b and so on. */
export function nvidiaFiles(minors, sliced = []) {
  const files = {};
  minors.forEach((minor, place) => {
    files[`proc/driver/nvidia/gpus/0000:0${place}:00.0/information`] =
      `Model: \t\t A100\nGPU UUID: \t GPU-${'abcdefgh'[place]}\nDevice Minor: \t ${minor}\n`;
  });
  for (const minor of sliced) files[`proc/driver/nvidia/capabilities/gpu${minor}/mig/gi1/access`] = '';
  return files;
}

/** Each card is {minor, bus, vendor, and the text of any of its files by name}. */
export function drmFiles(cards) {
  const files = {};
  for (const { minor, bus, vendor = '0x1002', ...more } of cards) {
    const all = { vendor, uevent: `DRIVER=amdgpu\nPCI_SLOT_NAME=0000:${bus}:00.0`, ...more };
    for (const [name, text] of Object.entries(all)) files[`sys/class/drm/renderD${minor}/device/${name}`] = `${text}\n`;
  }
  return files;
}

/**
 * Each job is {id, cpus: [first, last], threads: states such as "RRS", gpus, visible, uid}. Its process is number
 * 1000 + id. Slurm's cgroups are in the folder `under`, and its config in `etc`.
 */
export function nodeTree(jobs, layout = 'v2', { more = {}, under = layout === 'v1' ? '.' : 'system.slice' } = {}) {
  const files = {
    ...more,
    'proc/meminfo':
      'MemTotal: 1000 kB\nMemFree: 500 kB\nBuffers: 50 kB\nCached: 195 kB\nSwapCached: 9 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n',
    'proc/loadavg': '2.50 1.00 0.50 1/100 1\n',
    'proc/stat': 'cpu 1 1 1 1 1 1 1\ncpu0 1\ncpu1 1\ncpu2 1\ncpu3 1\nintr 1\n',
  };
  for (const { id, cpus, threads, gpus = '', visible = '', uid = 1 } of jobs) {
    const pid = 1000 + id;
    const put = (dir, more) => Object.entries(more).forEach(([name, text]) => (files[`${dir}/${name}`] = `${text}\n`));
    [...threads].forEach((state, i) => {
      files[`proc/${pid}/task/${pid * 100 + i}/stat`] =
        `${pid} (my) R (job) ${state} ${'1 '.repeat(35)}${cpus[0]} 0 0\n`;
    });
    files[`proc/${pid}/environ`] = `A=b\0SLURM_JOB_GPUS=${gpus}\0CUDA_VISIBLE_DEVICES=${visible}\0`;
    files[`proc/${pid}/status`] = `Uid:${`\t${uid}`.repeat(4)}\n`;
    if (layout === 'v1') {
      const dir = (controller) => `cgroup/${controller}/${under}/slurm/uid_${uid}/job_${id}`;
      put(dir('cpuset'), { 'step_0/cgroup.procs': `${pid}\n999999`, 'cpuset.cpus': cpus.join('-') });
      put(dir('memory'), {
        'memory.stat': 'rss 1\ntotal_rss 3145728\ntotal_mapped_file 1048576',
        'memory.limit_in_bytes': 8388608,
      });
      continue;
    }
    files[`proc/${pid + 5000}/cmdline`] = `slurmstepd: [${id}.batch]\0`;
    put(`cgroup/${under}/slurmstepd.scope/${layout === 'v2' ? `job_${id}` : `s8FXJ2K${id}`}`, {
      'step_batch/user/task_0/cgroup.procs': `${pid}\n999999`,
      'step_batch/slurm/cgroup.procs': pid + 5000,
      'cpuset.cpus.effective': cpus.join('-'),
      'memory.stat': 'anon 3145728\nanon_thp 7\nfile 99\nfile_mapped 1048576',
      'memory.max': 8388608,
      'cpu.stat': 'usage_usec 5',
    });
  }
  const dir = folder(files);
  const roots = ['proc', 'sys', 'cgroup'].flatMap((name) => [`--${name}-root`, `${dir}/${name}`]);
  return { dir, flags: ['--node', 'n1', '--scheduler-config', `${dir}/etc`, ...roots] };
}
