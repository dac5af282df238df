// A real Slurm cluster with sshd (lab.sh), and clients that run the binary inside it.
import fs from 'node:fs';
import { after, before, describe } from 'node:test';
import { binary, folder, launch, lines, quietly, read, root, succeed, until, write } from './cli.mjs';

const script = `${root}/tests/support/lab.sh`;
function obstacleTo({ cgroups }) {
  if (process.platform !== 'linux') return 'needs Linux';
  if (process.getuid() !== 0) return 'needs root';
  return cgroups && !fs.existsSync('/sys/fs/cgroup/freezer') ? 'needs cgroup v1' : '';
}

export class Lab {
  dir = `${folder()}/l`;
  clients = 0;

  /** With `campus`, it is the busy cluster of campus.sh. `switches` are more of either script's variables. */
  async up({ accounting = false, cgroups = false, big = 0, extra = '', campus = false, switches = {} } = {}) {
    const usual = { LAB_DBD: +accounting, LAB_CGROUP: +cgroups, LAB_BIG: big, LAB_EXTRA: extra };
    const env = { ...process.env, ...usual, ...switches };
    await succeed(launch([campus ? `${root}/tests/support/campus.sh` : script, 'up', this.dir], { env }));
    this.binary = `${this.dir}/bin/cluster-status`;
    fs.copyFileSync(binary, this.binary);
    return this;
  }

  down = () => launch([script, 'down', this.dir]);
  start = (daemon) => succeed(launch([script, 'start', this.dir, daemon]));
  stop = (daemon) => succeed(launch([script, 'stop', this.dir, daemon]));
  pid = (daemon) => Number(read(`${this.dir}/run/${daemon}.pid`));
  account = (name) =>
    lines(read(`${this.dir}/etc/passwd`))
      .find((line) => line.startsWith(`${name}:`))
      .split(':');
  home = (name) => (name === 'root' ? this.dir : this.account(name)[5]);
  logins = () => lines(read(`${this.dir}/log/sshd.out`)).filter((line) => line.startsWith('Accepted')).length;

  /** As `lab.sh run` does it, but with no shell between, so that signals reach the command. */
  argv(name, command, env = {}) {
    const [, , uid, gid] = this.account(name);
    const all = {
      PATH: `${this.dir}/bin:/usr/bin:/bin:/usr/sbin:/sbin`,
      HOME: this.home(name),
      USER: name,
      LANG: 'C.UTF-8',
      SLURM_CONF: `${this.dir}/etc/slurm.conf`,
      ...env,
    };
    return [
      'nsenter',
      '-t',
      `${this.pid('holder')}`,
      '-m',
      '-n',
      `--wd=${this.home(name)}`,
      'setpriv',
      '--reuid',
      uid,
      '--regid',
      gid,
      '--init-groups',
      'env',
      '-i',
      ...Object.entries(all).map((pair) => pair.join('=')),
      ...command,
    ];
  }
  run = (name, command, env, options) => launch(this.argv(name, command, env), options);
  sh = async (name, text) => (await succeed(this.run(name, ['bash', '-ec', text]))).trim();
  admin = (text) => this.sh('root', text);
  /** The body at an address in the lab's own network. */
  fetch(url) {
    const print = 'fetch(process.argv[1]).then((reply) => reply.text()).then(console.log)';
    return succeed(this.run('root', [process.execPath, '-e', print, url]));
  }

  submit = (name, flags, work = 'sleep 900') => this.sh(name, `sbatch --parsable ${flags} --wrap '${work}'`);
  state = (id) => this.admin(`squeue -a -h -t all -j ${id} -o %T | sort -u`);
  reach = (id, state) => until(`job ${id} to be ${state}`, async () => (await this.state(id)) === state, 150);
  /** Shell code for a job, which waits until the gate is opened. */
  gate = (name) => `until [ -e ${this.dir}/${name} ]; do sleep 0.2; done`;
  open = (name) => write(`${this.dir}/${name}`, '');

  async running(name, flags, work) {
    const id = await this.submit(name, flags, work);
    await this.reach(id, 'RUNNING');
    return id;
  }
  settle = () =>
    until(
      'the nodes to settle',
      async () => !/COMPLETING|CONFIGURING/.test(await this.admin('squeue -a -h -o %T; scontrol -a -o show node')),
    );
  async clear() {
    await this.admin('squeue -a -h -o %F | sort -u | xargs -r scancel');
    await until('the queue to empty', async () => (await this.admin('squeue -a -h')) === '');
    await this.settle();
  }
  async reconfigure(edit) {
    await this.stop('slurmctld');
    write(`${this.dir}/etc/slurm.conf`, edit(read(`${this.dir}/etc/slurm.conf`)));
    await this.start('slurmctld');
    await until('the controller', async () => (await this.run('root', ['scontrol', 'show', 'node'])).status === 0);
  }

  /** Calls so far, by kind, from everyone. */
  async calls() {
    const text = (await this.admin('sdiag')).split('by message type')[1].split('by user')[0];
    return Object.fromEntries(
      [...text.matchAll(/(\w+) +\( *\d+\) count:(\d+)/g)].map((match) => [match[1], +match[2]]),
    );
  }

  /** The lab's processes: those in its network namespace. */
  processes() {
    const ours = read(`${this.dir}/run/netns`).trim();
    return fs.readdirSync('/proc').flatMap((pid) => {
      try {
        if (!/^\d+$/.test(pid) || fs.readlinkSync(`/proc/${pid}/ns/net`) !== ours) return [];
        return [{ pid: +pid, command: read(`/proc/${pid}/cmdline`).replaceAll('\0', ' ').trim() }];
      } catch {
        return [];
      }
    });
  }

  /** A client that keeps its notifications. */
  listener(config = '') {
    const log = `${this.home('laptop')}/notices${this.clients}`;
    const client = this.client(`NOTIFY=1\nNOTIFY_COMMAND='cat >>${log}'\nREFRESH_INTERVAL=1\n${config}`);
    const notices = () => lines(read(log)).map((line) => JSON.parse(line));
    const events = () =>
      notices()
        .map((notice) => `${notice.event} ${notice.job_id}`)
        .sort();
    return { ...client, notices, events };
  }

  /** Front ends with a config and a cache of their own, on the laptop unless `as` says otherwise. */
  client(config = '', as = 'laptop') {
    const dir = `${this.home(as)}/c${++this.clients}`;
    const configure = (text) =>
      write(`${dir}/config`, `SSH_HOST=hpc\nCACHE_DIR=${dir}\nHISTORY_DB=${dir}/history.db\n${text}\n`);
    configure(config);
    fs.chownSync(dir, +this.account(as)[2], +this.account(as)[3]);
    const run = (args = [], env = {}) =>
      this.run(as, [this.binary, ...args], { CLUSTER_WIDGET_CONF: `${dir}/config`, ...env });
    const cache = () => `${dir}/${fs.readdirSync(dir).find((name) => fs.existsSync(`${dir}/${name}/state`))}`;
    return {
      dir,
      run,
      cache,
      configure,
      /** For a shell outside the lab. */
      commandLine: (args) =>
        this.argv(as, [this.binary, ...args], { CLUSTER_WIDGET_CONF: `${dir}/config`, TERM: 'screen' }).join(' '),
      text: (args, env) => succeed(run(args, env)),
      json: async (args, env) => JSON.parse(await quietly(run(args, env))),
      fresh: async (env) => JSON.parse(await quietly(run(['--refresh'], env))),
      /** As if that many seconds had passed, by moving every time in the cache back. */
      age(seconds) {
        const shift = (time) => String(time - seconds * 1000);
        for (const name of fs.readdirSync(cache())) {
          const file = `${cache()}/${name}`;
          if (!fs.statSync(file).isFile()) continue;
          fs.writeFileSync(
            file,
            fs.readFileSync(file, 'latin1').replace(name === 'state' ? /\b\d{13}\b/g : /^\d{13}/, shift),
            'latin1',
          );
        }
      },
    };
  }
}

/** A suite with a lab of its own. Where there can be none it is skipped aloud; in CI that is a failure. */
export function withLab(title, options, body) {
  const obstacle = obstacleTo(options);
  if (obstacle && process.env.CI === 'true') throw new Error(`the live tests cannot run: ${obstacle}`);
  if (obstacle) console.log(`SKIPPED: ${title}: ${obstacle}`);
  describe(title, { skip: obstacle || false }, () => {
    const lab = new Lab();
    before(() => lab.up(options));
    after(() => lab.down());
    body(lab);
  });
}
