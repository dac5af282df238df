// PBS and LSF, whose commands are replayed from captures, behind the lab's real sshd.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { checkAgainstCapture, otherCaptures } from '../support/captures.mjs';
import { lines, named, pick, read, root, until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';

const COMMANDS = {
  pbs: ['pbsnodes', 'qstat', 'qselect', 'pbs_rstat', 'qdel'],
  lsf: ['bhosts', 'bjobs', 'bqueues', 'bmgroup', 'lsid', 'lsload', 'bkill'],
};

const pbsJob = (id, attributes) =>
  [`Job Id: ${id}.pbs`, ...Object.entries(attributes).map(([name, value]) => `    ${name} = ${value}`), '', ''].join(
    '\n',
  );

withLab('PBS and LSF over ssh', {}, (lab) => {
  let sites = 0;

  /** The user's login node then has these programs, and no Slurm that is set up. */
  function install(programs, { user = 'alice', profile = '.bashrc', withSlurm = false } = {}) {
    const dir = `${lab.dir}/replay${++sites}`;
    for (const [name, text] of Object.entries(programs)) write(`${dir}/bin/${name}`, text);
    write(`${lab.home(user)}/.bashrc`, withSlurm ? '' : 'unset SLURM_CONF\n');
    write(`${lab.home(user)}/.bash_profile`, '');
    fs.appendFileSync(`${lab.home(user)}/${profile}`, `PATH=${dir}/bin:$PATH\n`);
    return dir;
  }

  function replay(capture, options) {
    const script = read(`${root}/tests/support/replay.sh`);
    const names = [...COMMANDS[capture.startsWith('lsf') ? 'lsf' : 'pbs'], 'date'];
    const site = `${install(Object.fromEntries(names.map((name) => [name, script])), options)}/site`;
    fs.cpSync(`${otherCaptures}/${capture}`, site, { recursive: true });
    fs.chmodSync(write(`${site}/calls`, ''), 0o666);
    return {
      site,
      set: (name, text) => write(`${site}/${name}`, text),
      edit: (name, change) => write(`${site}/${name}`, change(read(`${site}/${name}`))),
      calls: (start = '') => lines(read(`${site}/calls`)).filter((call) => call.startsWith(start)),
    };
  }

  const filesIn = (dir) =>
    fs
      .readdirSync(dir)
      .filter((name) => fs.statSync(`${dir}/${name}`).isFile())
      .map((name) => read(`${dir}/${name}`))
      .join('\n');

  it('finds the scheduler, and reads each capture right at the first run, with one sign-in', async () => {
    for (const capture of fs.readdirSync(otherCaptures)) {
      replay(capture);
      const logins = lab.logins();
      checkAgainstCapture(await lab.client().json(), capture);
      assert.equal(lab.logins() - logins, 1, capture);
    }
  });

  it('finds programs that only a login profile has, remembers them, and keeps its pace', async () => {
    const pbs = replay('openpbs-23.06-waiting', { profile: '.bash_profile' });
    fs.appendFileSync(`${lab.home('alice')}/.bash_profile`, `echo profile >>${pbs.site}/calls\n`);
    const client = lab.client();
    assert.equal((await client.json()).gpu_total, 20);
    const counts = () =>
      ['profile', 'qstat --version', 'pbsnodes', 'qstat -w -t', 'qstat -Bf'].map((call) => pbs.calls(call).length);
    assert.deepEqual(counts(), [2, 1, 1, 1, 1]);
    await client.json();
    client.age(20);
    await client.json();
    assert.deepEqual(counts(), [2, 1, 2, 1, 1]);
    client.age(300);
    assert.equal((await client.json()).error, '');
    assert.deepEqual(counts(), [2, 1, 3, 2, 2]);
  });

  it('takes Slurm first, lets SCHEDULER overrule that, and shows three kinds from one config', async () => {
    replay('openpbs-23.06-idle', { withSlurm: true });
    const lsf = replay('lsf-10.1-assembled-busy', { user: 'bob' });
    lsf.set('lsf_all_jobs', read(`${lsf.site}/lsf_jobs`));
    const client = lab.client('[slurm]\nSSH_HOST=hpc\n[pbs]\nSSH_HOST=hpc\nSCHEDULER=PBS\n[lsf]\nSSH_HOST=hpc-bob');
    write(`${client.dir}/config`, read(`${client.dir}/config`).replace('SSH_HOST=hpc\n', ''));
    const fit = await client.json(['fit', 'a100:2', '-t', '1h', '--json']);
    const programs = new Map(fit.options.map((option) => [option.cluster, option.command.split(' ')[0]]));
    assert.deepEqual(Object.fromEntries(programs), { slurm: 'sbatch', pbs: 'qsub', lsf: 'bsub' });
    const { clusters } = await client.json();
    assert.deepEqual(
      clusters.map((cluster) => cluster.error),
      ['', '', ''],
    );
    assert.deepEqual(
      clusters.slice(1).map((cluster) => cluster.gpu_total),
      [20, 12],
    );

    const script = write(`${client.dir}/job.sh`, '#!/bin/sh\n#BSUB -gpu num=2\ntrain\n');
    const ofScript = JSON.parse(await client.text(['fit', script, '--json']));
    assert.match(ofScript.warnings.join('\n'), /pbs is left out: .* has #BSUB lines/);
    assert.ok(ofScript.options.some((option) => option.cluster === 'lsf'));
  });

  it('follows a site that changes its scheduler, and says plainly what it does not support', async () => {
    replay('openpbs-23.06-idle');
    const client = lab.client();
    assert.equal((await client.json()).gpu_total, 20);
    replay('lsf-10.1-assembled-busy');
    assert.match((await client.fresh()).error, /PBS's pbsnodes was not found/);
    assert.deepEqual(pick(await client.fresh(), 'error', 'gpu_total'), ['', 12]);

    const says = (text) => `#!/bin/sh\necho '${text}' >&2\n`;
    for (const [name, programs] of [
      ['Torque', { qstat: says('Version: 6.1.3'), pbsnodes: says('') }],
      ['Grid Engine', { qstat: says('SGE 8.1.9'), qhost: says(''), qconf: says('') }],
      ['OpenLava or volclava', { lsid: says('openlava project 2.2'), bhosts: says('') }],
    ]) {
      install(programs);
      const document = await lab.client().json();
      assert.deepEqual(pick(document, 'error_kind', 'error'), [
        'unsupported',
        `This cluster runs ${name}, which is not supported`,
      ]);
    }
  });

  for (const [capture, command, total] of [
    ['openpbs-23.06-waiting', 'pbsnodes -av', 20],
    ['lsf-10.1-assembled-busy', 'bhosts -w -X', 12],
  ]) {
    it(`keeps the last data, and names ${command}, when the server is dead, babbles or hangs`, async () => {
      const site = replay(capture);
      const client = lab.client('QUERY_TIMEOUT=2');
      await client.json();
      for (const [mood, kind] of [
        ['dead', 'controller'],
        ['babbling', 'slurm'],
        ['hanging', 'controller'],
      ]) {
        site.set('mood', mood);
        const before = site.calls().length;
        const document = await client.fresh();
        assert.deepEqual(pick(document, 'error_kind', 'stale', 'gpu_total'), [kind, true, total], mood);
        assert.ok(document.error.includes(command), document.error);
        if (mood === 'babbling') continue;
        const asked = site
          .calls()
          .slice(before)
          .filter((call) => !/--version|lsid -V/.test(call));
        assert.deepEqual([...new Set(asked)], [command], 'nothing more is asked of such a server');
        if (mood !== 'dead') continue;
        await client.json();
        assert.equal(site.calls().length, before + 1, 'it backs off');
      }
    });
  }

  it('tells of a list that it cannot read, and does not take it for an empty one', async () => {
    for (const [capture, moody, subject] of [
      ['openpbs-23.06-waiting', 'qselect', 'Your jobs (qstat -f)'],
      ['openpbs-23.06-waiting', 'qstat -f', 'Your jobs (qstat -f)'],
      ['lsf-10.1-assembled-busy', 'bjobs -a', 'Your jobs (bjobs -json)'],
    ]) {
      const site = replay(capture);
      site.set('mood', 'babbling');
      site.set('moody', moody);
      const document = await lab.client().json();
      assert.deepEqual(pick(document, 'error', 'my_jobs_known'), ['', false]);
      assert.ok(
        document.warnings.some((text) => text.startsWith(`${subject} could not be read`)),
        moody,
      );
    }
  });

  it("leaves a job's environment and arguments on the cluster, also where they forge records", async () => {
    const pbs = replay('openpbs-23.06-ended-text');
    const secrets = /Variable_List|PBS_O_|SEED|Submit_arguments|99\.pbs|hunter2/;
    for (const form of ['pbs_jobs', 'qstat-f-wrapped']) {
      const text = read(`${pbs.site}/${form}`).replace('\ntwo,', '\n    comment = hunter2\ntwo,');
      pbs.set('pbs_jobs', text.replace('    job_state = F\n', '    Exit_status = hunter2\n'));
      const client = lab.client();
      const document = await client.json();
      assert.deepEqual(
        document.my_jobs.map((job) => pick(job, 'id', 'name', 'limit_s')),
        [['334', '007', 6000]],
      );
      await client.text(['record', '--once']);
      assert.match(filesIn(client.cache()), /Job run at .* \(a1:ngpus=1:mem=1048576kb:ncpus\s*=1\)/);
      assert.doesNotMatch(filesIn(client.cache()), secrets, form);
    }
    replay('openpbs-23.06-vnodes-reserved');
    const client = lab.client();
    await client.json();
    assert.doesNotMatch(filesIn(client.cache()), secrets);
  });

  it('follows a PBS job from its wait to its failure, with its log and a notification', async () => {
    const pbs = replay('openpbs-23.06-idle');
    const now = Number(read(`${pbs.site}/now`).split(' ')[0]);
    const home = lab.home('alice');
    const job = {
      Job_Name: 'train',
      Job_Owner: 'alice@login',
      job_state: 'Q',
      queue: 'gpu',
      Output_Path: `login:${home}/train.o7`,
      Error_Path: `login:${home}/train.e7`,
      'Resource_List.ngpus': 1,
    };
    const client = lab.listener('NOTIFY_ERROR_LINES=1');
    pbs.set('pbs_jobs', pbsJob(7, job));
    await client.fresh();
    const running = { ...job, job_state: 'R', exec_host: 'a1/0', stime: now - 60 };
    pbs.set('pbs_jobs', pbsJob(7, running));
    assert.equal((await client.fresh()).my_jobs[0].elapsed_s, 60);
    assert.match((await client.run(['logs', '7.pbs'])).stderr, /may keep a job's output on its node/);

    write(`${home}/train.o7`, 'epoch 1\n');
    write(`${home}/train.e7`, 'ValueError: bad batch\n');
    pbs.set('pbs_jobs', '');
    pbs.set('pbs_ended', pbsJob(7, { ...running, job_state: 'F', Exit_status: 1, obittime: now }));
    await client.fresh();
    assert.match(await client.text(['jobs', 'train']), /failed[^]*ValueError: bad batch/);
    assert.match(await client.text(['logs', '7']), /epoch 1[^]*bad batch/);
    await until('two notifications', () => client.events().length === 2);
    assert.deepEqual(client.events(), ['failed 7', 'started 7']);

    pbs.set('others', pbsJob(8, { ...running, Job_Owner: 'bob@login', job_state: 'F', Exit_status: 0 }));
    assert.match((await client.run(['logs', '8'])).stderr, /You have no job 8/);
  });

  it("cancels in each scheduler's own spelling, and only the user's jobs", async () => {
    const pbs = replay('openpbs-23.06-waiting');
    const array = { Job_Name: 'sweep', Job_Owner: 'alice@login', queue: 'gpu' };
    pbs.edit(
      'pbs_jobs',
      (text) =>
        text +
        pbsJob('95[]', { ...array, job_state: 'B', array_indices_remaining: '3-9' }) +
        pbsJob('95[2]', { ...array, job_state: 'R', exec_host: 'a1/0' }),
    );
    const client = lab.client();
    for (const words of [['86.pbs', 'held'], ['sweep'], ['95[1-4,9]'], ['95_2']]) {
      await client.text(['cancel', '--yes', ...words]);
    }
    assert.equal((await client.run(['cancel', '--yes', '85'])).status, 1);
    assert.deepEqual(pbs.calls('qdel'), ['qdel 86 88', 'qdel 95[]', 'qdel 95[2-4] 95[9]', 'qdel 95[2]']);

    const lsf = replay('lsf-10.1-assembled-busy');
    const other = lab.client();
    assert.match(await other.text(['cancel', '--yes', 'sweep']), /Cancelled 4 jobs/);
    await other.text(['cancel', '--yes', '103[2-3]', '104']);
    assert.deepEqual(lsf.calls('bkill'), ['bkill 103', 'bkill 103[2-3] 104']);
  });

  it("reads everyone's jobs on PBS for who, fit, the heat map, the history and a capture", async () => {
    const pbs = replay('openpbs-23.06-waiting');
    const now = Number(read(`${pbs.site}/now`).split(' ')[0]);
    const bobs = { Job_Owner: 'bob@login', queue: 'gpu', ctime: now - 20, 'Resource_List.walltime': '01:00:00' };
    pbs.set(
      'others',
      pbsJob(85, {
        ...bobs,
        Job_Name: 'fill',
        job_state: 'R',
        exec_host: 'a1/0*2+a2/0*2',
        exec_vnode: '(a1:ncpus=2:ngpus=3)+(a2:ncpus=2:ngpus=3)',
        stime: now - 11,
        'Resource_List.ncpus': 4,
        'Resource_List.ngpus': 6,
      }) + pbsJob('93[]', { ...bobs, job_state: 'Q', array_indices_remaining: '1-5', 'Resource_List.ngpus': 4 }),
    );
    const client = lab.client();
    await client.json();
    assert.deepEqual(
      pbs.calls('qselect').filter((call) => !call.includes('-u alice')),
      [],
    );

    const bob = (await client.json(['who', '--json'])).users.find((user) => user.user === 'bob');
    assert.deepEqual(pick(bob, 'gpus', 'waiting_gpus', 'preemptible_gpus'), [6, 20, null]);
    const map = await client.text(['heatmap', '--mode', 'svg']);
    assert.equal(
      map.match(/job 85 fill by bob, running\nwhich of the node&#39;s cards it has is not known/g).length,
      6,
    );

    // bob's job ends in an hour, and the two hours after that are kept for alice's job 86.
    const fit = JSON.parse((await client.run(['fit', '4', '-q', 'gpu', '-t', '1h', '--json'])).stdout);
    const wait = fit.rejected[0].start_estimate - (await client.json()).epoch;
    assert.ok(Math.abs(wait - 3 * 3600) < 60, `${wait}`);

    await client.text(['record', '--once']);
    const log = await client.text(['export', '--format', 'csv']);
    assert.deepEqual(
      [/^85,/m, /^93\[5\],/m, /^86,/m].map((row) => row.test(log)),
      [true, true, true],
      log,
    );

    const saved = `${client.dir}/saved`;
    await client.text(['capture', saved]);
    assert.doesNotMatch(filesIn(saved), /alice|bob|carol|lab\.test|\ba1\b|overlimit/);
    assert.equal(named((await client.json([], { MOCK_DIR: saved })).partitions, 'gpu').pending, 10);
  });

  it('shows the use of cards from lsload, and says in doctor that no real LSF was met', async () => {
    const lsf = replay('lsf-10.1-assembled-busy');
    lsf.set(
      'lsf_gpuload',
      'HOST_NAME gpuid gpu_model gpu_ut gpu_mtotal gpu_mused gpu_error\n' +
        'v1 0 TeslaV100_PCIE_32GB 85% 31.7G 14.5G -\n   1 TeslaV100_PCIE_32GB - 31.7G 512M -\n',
    );
    const client = lab.client('GPU_DETAIL=1\nSHOW_NODES=1');
    const node = named(named((await client.json()).partitions, 'gpuall').node_list, 'v1');
    assert.deepEqual(
      node.gpus.map((card) => pick(card, 'index', 'util', 'mem_used')),
      [
        [0, 85, 14848],
        [1, null, 512],
      ],
    );
    assert.match((await client.run(['doctor'])).stdout, /never met a real LSF[^]*capture/);
    assert.match((await client.run(['record', '--since', '1d'])).stderr, /only on Slurm and PBS/);
  });
});
