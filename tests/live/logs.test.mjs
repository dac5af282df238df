// The output of real jobs: `logs`, the error line, and sweeps.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { lines, pick, read, succeed, until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';
import { addressOf, during } from '../support/servers.mjs';

const shells = {
  bash: ['alice', 'hpc'],
  tcsh: ['tina', 'hpc-tcsh'],
  fish: ['finn', 'hpc-fish'],
  zsh: ['zoe', 'hpc-zsh'],
};
const awkward = `it's "my" $HOME $(x) !1 *`;
const traceback = (error) =>
  `printf 'Traceback (most recent call last):\\n  File "t.py", line 1\\n%s\\n' "${error}" >&2`;

withLab('the output of jobs', { accounting: true }, (lab) => {
  /** Submits a script from a new folder with an awkward name. */
  async function submit(name, script, ...flags) {
    const dir = fs.mkdtempSync(`${lab.home(name)}/${awkward} `);
    fs.chmodSync(dir, 0o777);
    write(`${dir}/job.sh`, `#!/bin/bash\n${script}\n`);
    const sbatch = ['env', '-C', dir, 'sbatch', '--parsable', ...flags, 'job.sh'];
    return { dir, id: (await succeed(lab.run(name, sbatch))).trim() };
  }
  const ended = (id) => until(`job ${id} to end`, async () => (await lab.admin(`squeue -h -j ${id}`)) === '', 90);
  async function finished(...what) {
    const job = await submit(...what);
    await ended(job.id);
    return job;
  }
  const page = async (client, word) => JSON.parse(await client.text(['jobs', word, '--json', '--refresh']));
  const errorLines = async (client) => {
    const { my_ended_jobs: jobs } = JSON.parse(await client.text(['jobs', '--json', '--refresh']));
    return Object.fromEntries(jobs.map((job) => [job.id, job.error_line]));
  };

  for (const [shell, [name, host]] of Object.entries(shells)) {
    it(`explains, shows, follows and cancels with ${shell} as the login shell`, async (t) => {
      const client = lab.client(`SSH_HOST=${host}\nREFRESH_INTERVAL=1`);
      const error = `ValueError: no shard for ${shell}`;
      const script = `#SBATCH -o "%x 'out' %j.log" -e err.%j
        printf '10%%\\r50%%\\r100%%\\n\\033[31mred\\033]0;title\\a\\n'; ${traceback(error)}; echo bye >&2; exit 1`;
      const { id, dir } = await finished(name, script, '-J', 'my run');
      assert.equal((await errorLines(client))[id], error);
      assert.equal(
        await client.text(['logs', 'my run', '-n', '2']),
        `==> ${dir}/my run 'out' ${id}.log (standard output) <==\n100%\nred\n\n` +
          `==> ${dir}/err.${id} (standard error) <==\n${error}\nbye\n`,
      );

      const live = await submit(name, `echo one; ${lab.gate(shell)}; echo two; sleep 900`, '--hold');
      const follower = during(t, client.run(['logs', '-f']));
      await until('the wait', () => follower.output.stderr.includes(`Waiting for job ${live.id}`));
      await lab.admin(`scontrol release ${live.id}`);
      await until('the first line', () => follower.output.stdout === 'one\n');
      lab.open(shell);
      await until('the second line', () => follower.output.stdout === 'one\ntwo\n');
      assert.match(await client.text(['cancel', live.id, '--yes']), /running[^]*Cancelled 1 job\./);
      const { status, stderr } = await follower;
      assert.deepEqual([status, lines(stderr).at(-1)], [0, `Job ${live.id}: cancelled`]);
    });
  }

  it('reads only the end of a 10 GB log', async (t) => {
    const script = `truncate -s 10G big.log; printf '\\nlast words\\nOSError: [Errno 122] Disk quota exceeded\\n'; exit 1`;
    const { id, dir } = await finished('alice', script, '-o', 'big.log', '--open-mode=append');
    t.after(() => fs.rmSync(dir, { recursive: true }));
    const client = lab.client();
    assert.ok(fs.statSync(`${dir}/big.log`).size > 10 * 2 ** 30);
    assert.equal((await errorLines(client))[id], 'OSError: [Errno 122] Disk quota exceeded');
    assert.equal(await client.text(['logs', id, '-n', '2']), 'last words\nOSError: [Errno 122] Disk quota exceeded\n');
  });

  it('says so when a file is gone, or could not be made', async () => {
    const gone = await finished('alice', 'rm slurm-$SLURM_JOB_ID.out; exit 1');
    const unmade = await finished('alice', 'true', '-o', 'nowhere/out');
    const client = lab.client();
    const found = await errorLines(client);
    assert.deepEqual(
      [found[gone.id], found[unmade.id]],
      [null, `Could not create its output file ${unmade.dir}/nowhere/out`],
    );
    const { status, stdout, stderr } = await client.run(['logs', gone.id]);
    assert.deepEqual([status, stdout], [1, '']);
    assert.ok(stderr.includes(`${gone.dir}/slurm-${gone.id}.out does not exist`), stderr);
  });

  it('groups the failures of a sweep, and its line reruns just those', async () => {
    const script = `#SBATCH -o task_%A_%a.txt
      n=$SLURM_ARRAY_TASK_ID; [ ! -e mended ] || exec touch again.$n.$1
      case $n in
        1|4|5) ${traceback('torch.OutOfMemoryError: CUDA out of memory. Tried to allocate $n.50 GiB')}; exit 1 ;;
        2) ./absent ;;
        7) ${lab.gate('sweep')} ;;
      esac`;
    const { id, dir } = await submit('alice', script, '-J', 'sweep', '--array=0-8%1');
    await until('task 7', () => fs.existsSync(`${dir}/task_${id}_7.txt`), 90);
    const client = lab.client();
    const live = JSON.parse(await client.text(['jobs', '--json']));
    assert.deepEqual(
      live.my_running_arrays.map((job) => job.counts),
      [{ PENDING: 1, RUNNING: 1, COMPLETED: 3, FAILED: 4 }],
    );
    assert.ok(live.my_ended_jobs.every((job) => job.id !== id));
    assert.equal(lines(await client.text(['jobs'])).filter((line) => line.startsWith(id)).length, 1);
    assert.equal((await page(client, 'sweep')).output_path, `${dir}/task_${id}_1.txt`);
    assert.match(await client.text(['logs', `${id}_5`]), /allocate 5\.50 GiB\n$/);

    lab.open('sweep');
    await ended(id);
    const { failures, rerun } = await page(client, id);
    assert.deepEqual(
      failures.map((failure) => pick(failure, 'tasks', 'count', 'state', 'exit_code')),
      [
        ['1,4-5', 3, 'FAILED', 1],
        ['2', 1, 'FAILED', 127],
      ],
    );
    assert.match(failures.map((failure) => failure.message).join('\n'), /CUDA out of memory.*\n.*absent: No such file/);
    write(`${dir}/mended`, '');
    await ended((await lab.sh('alice', rerun)).match(/\d+/)[0]);
    assert.deepEqual(
      fs
        .readdirSync(dir)
        .filter((name) => name.startsWith('again'))
        .sort(),
      ['again.1.', 'again.2.', 'again.4.', 'again.5.'],
    );
  });

  it("does not fetch an array's long list of tasks with each of them", async () => {
    const tasks = Array.from({ length: 500 }, (_, i) => 3 * i).join(',');
    const { id, dir } = await submit('alice', 'exit 1', `--array=${tasks}%1`);
    await until('two tasks', () => fs.existsSync(`${dir}/slurm-${id}_6.out`));
    await lab.clear();
    const client = lab.client();
    // A page can know a job before the cache does, since it also asks for that job alone.
    const fetched = await until('the accounting', async () => {
      await page(client, id);
      const section = read(`${client.cache()}/sacct`);
      return new RegExp(`^${id}_3\x1f\\d+\x1fFAILED`, 'm').test(section) && section;
    });
    assert.ok(!fetched.includes('--array=0,3,6'));
    const { rerun, rerun_notes: notes } = await page(client, id);
    assert.match(rerun, /^sbatch '?--array=0,3[\d,]*%1/);
    assert.deepEqual(notes, []);
  });

  it('keeps the earlier run of a requeued job, and its log', async () => {
    const { id, dir } = await submit('alice', 'echo first run; sleep 900', '--requeue', '-w', 'a2', '-o', '%j.log');
    await until('its output', () => read(`${dir}/${id}.log`));
    await lab.admin(`scontrol requeuehold ${id}`);
    await lab.reach(id, 'PENDING');
    const client = lab.client();
    const job = await until('the accounting', async () => {
      const json = await page(client, id);
      return json.earlier_runs.length > 0 && json;
    });
    assert.deepEqual(
      [job.restarts, job.earlier_runs.map((run) => pick(run, 'state', 'nodes'))],
      [1, [['REQUEUED', 'a2']]],
    );
    assert.match(await client.text(['logs', id]), /^first run\n/);
    await lab.clear();
  });

  it('keeps log text from the history, a capture, the server and an unasked command', async (t) => {
    const [usual, asking, off] = ['', 'NOTIFY_ERROR_LINES=1', 'ERROR_LINES=0'].map((line) => lab.listener(line));
    for (const client of [usual, asking, off]) await client.json();
    const { id } = await finished('alice', `${traceback('KeyError: hunter2')}; exit 1`);
    const noticeOf = (client) =>
      until(
        'the notice',
        async () => (
          await client.json(), client.notices().find((notice) => notice.event === 'failed' && notice.job_id === id)
        ),
      );
    assert.match((await noticeOf(asking)).body, /^KeyError: hunter2/);
    assert.equal((await noticeOf(asking)).error_line, 'KeyError: hunter2');
    assert.doesNotMatch(JSON.stringify(await noticeOf(usual)), /hunter2/);
    assert.doesNotMatch((await off.text(['jobs'])) + (await off.text(['--swiftbar'])), /hunter2/);

    for (const mode of ['jobs', '--swiftbar', '--plain', '--json'])
      assert.match(await usual.text([mode]), /KeyError: hunter2/);
    await usual.text(['record', '--once']);
    await usual.text(['capture', `${usual.dir}/capture`]);
    const kept = await lab.run('laptop', [
      'sh',
      '-c',
      `grep -rl hunter2 ${usual.dir}/capture ${usual.dir}/history.db*`,
    ]);
    assert.deepEqual(pick(kept, 'status', 'stdout'), [1, '']);
    const url = await addressOf(during(t, usual.run(['serve', '--port', '0'])));
    for (const route of ['', 'status.json']) {
      const body = await lab.fetch(url + route);
      assert.ok(body.includes(id) && !/hunter2|Cancel…/.test(body), route);
    }
  });

  it('has the counts while a log hangs, and then leaves the logs alone', async (t) => {
    const client = lab.client('REFRESH_INTERVAL=1');
    await errorLines(client);
    const { id, dir } = await finished('alice', `${traceback('KeyError: late')}; exit 1`);
    // Whoever opens a file with a write lease on it waits in the kernel, as on a hung file system.
    const lease =
      '$SIG{IO} = sub { print "opened\n" }; $| = 1; open F, "+<", shift; fcntl F, 1024, 1 or die; print "held\n"; sleep 1 while 1';
    const holder = during(t, lab.run('root', ['perl', '-e', lease, `${dir}/slurm-${id}.out`]));
    await until('the lease', () => holder.output.stdout === 'held\n');
    const readers = () => lab.processes().filter(({ command }) => /^tail .*slurm-/.test(command));

    await until('the read', async () => (await client.json(), readers().length > 0));
    const document = await client.json();
    assert.deepEqual([document.error, document.my_ended_jobs[0].id, readers().length], ['', id, 1]);
    await until('the reader to be ended', () => readers().length === 0);
    assert.equal((await errorLines(client))[id], null);
    assert.deepEqual(readers(), []);
  });

  it('finds the log of a job that the controller has forgotten', async () => {
    await lab.reconfigure((text) => `${text}MinJobAge=2\n`);
    const { id } = await submit(
      'alice',
      `#SBATCH --output=%x.%j.txt\n${traceback('KeyError: old')}; exit 1`,
      '-J',
      'old',
    );
    await until(
      'the controller to forget it',
      async () => !lines(await lab.admin('squeue -h -t all -o %i')).includes(id),
      150,
    );
    const client = lab.client();
    assert.match(await client.text(['logs', 'old']), /KeyError: old\n$/);
    assert.equal((await errorLines(client))[id], 'KeyError: old');
  });
});
