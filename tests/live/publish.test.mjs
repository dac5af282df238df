// One snapshot for a site: what is shared, what it spares the controller, and what happens when it fails.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { named, pick, read, sleep, succeed, until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';

withLab("a site's snapshot", { accounting: true }, (lab) => {
  const dir = `${lab.dir}/shared/snapshot`;
  const USES_IT = `SNAPSHOT_DIR=${dir}\nREFRESH_INTERVAL=0\nQUERY_TIMEOUT=6`;
  const runPublish = (...flags) =>
    lab.run('root', ['sh', '-c', 'umask 077; exec "$@"', 'sh', lab.binary, 'publish', ...flags]);
  const publish = (...flags) => succeed(runPublish(dir, '--once', ...flags));
  const allFiles = () =>
    fs
      .readdirSync(dir)
      .map((name) => read(`${dir}/${name}`))
      .join('');
  const edit = (name, change) => write(`${dir}/${name}`, change(read(`${dir}/${name}`)));
  const dateBack = (name, seconds) => edit(name, (text) => text.replace(/ \d{10} /, (time) => ` ${time - seconds} `));
  const ids = (document) => [...document.my_jobs, ...document.my_waiting_jobs].map((job) => job.id).sort();

  /** What `work` gives, and how often the controller was asked meanwhile for nodes, a user's jobs and all jobs. */
  async function counted(work) {
    const before = await lab.calls();
    const result = await work();
    const after = await lab.calls();
    const kinds = ['REQUEST_NODE_INFO', 'REQUEST_JOB_USER_INFO', 'REQUEST_JOB_INFO'];
    return [result, kinds.map((kind) => (after[kind] ?? 0) - (before[kind] ?? 0))];
  }

  /** A command that took some tens of milliseconds is not repeated for a second or two, whatever the interval. */
  function refreshLater(client) {
    client.age(10);
    return client.json();
  }

  const jobs = {};
  it('has jobs in open, hidden and private partitions', async () => {
    jobs.running = await lab.running(
      'alice',
      '--gres=gpu:3 -J /opt/private/train -o ~/private-log',
      'sleep 900 # private',
    );
    jobs.waiting = await lab.submit('alice', '--gres=gpu:1 --hold');
    jobs.hidden = await lab.running('bob', '-p secret -J moonshot');
    jobs.open = await lab.running('bob', '-p v100 --gres=gpu:1');
    await lab.running('carol', '-p vip -J moonshot');
    await lab.admin(`scontrol update NodeName=a2 Comment=private
      scontrol create reservation ReservationName=repair StartTime=now+1day Duration=60 Users=root Nodes=h1,k1 Flags=maint,ignore_jobs`);
  });

  it('shows what asking directly shows, with no read of nodes or jobs', async () => {
    await publish();
    const [shared, reads] = await counted(() => lab.client(USES_IT).json());
    const direct = await lab.client().json();
    assert.deepEqual([shared.error, shared.warnings, reads], ['', [], [0, 0, 0]]);
    assert.deepEqual([shared.gpu_used, ids(shared)], [4, [jobs.running, jobs.waiting]]);
    const counts = ({ partitions }) =>
      partitions.map((one) => pick(one, 'name', 'gpu_total', 'gpu_available', 'running', 'pending', 'mine', 'usable'));
    assert.deepEqual(counts(shared), counts(direct));
    assert.deepEqual([shared.my_jobs[0].name, shared.maintenance.length], ['train', 1]);
  });

  it('publishes no path, command, note or hidden partition, though root sees them', () => {
    assert.match(allFiles(), /NodeName=x1 /);
    assert.doesNotMatch(allFiles(), /private|secret|vip|h1\b|moonshot|carol|sleep|\/home|\/tmp|\/usr/);
  });

  it('leaves a user with a hidden job, or a private partition, to ask for that', async () => {
    const [bobs, reads] = await counted(() => lab.client(`${USES_IT}\nLOCAL=1`, 'bob').json());
    assert.deepEqual(
      [ids(bobs), reads],
      [
        [jobs.hidden, jobs.open],
        [0, 1, 0],
      ],
    );

    const carols = () => lab.client(`${USES_IT}\nLOCAL=1`, 'carol').json();
    const [direct, directReads] = await counted(carols);
    assert.deepEqual([named(direct.partitions, 'vip').running, direct.warnings, directReads], [1, [], [1, 1, 1]]);
    await publish('--groups', 'vip');
    const [shared, sharedReads] = await counted(carols);
    assert.deepEqual([named(shared.partitions, 'vip').running, sharedReads], [1, [0, 0, 0]]);
  });

  it("lets no job's name forge another user's job", async () => {
    const forged = `x\x1e\n${lab.account('alice')[2]} 999\x1f999\x1fRUNNING`;
    const id = (await succeed(lab.run('tina', ['sbatch', '--parsable', '-H', '-J', forged, '--wrap', 'true']))).trim();
    await publish();
    assert.match(read(`${dir}/myjobs`), new RegExp(` ${id}\x1f`));
    assert.deepEqual(ids(await lab.client(USES_IT).json()), [jobs.running, jobs.waiting]);
  });

  it('keeps the age of the data, and sends no section that the client has', async () => {
    await publish();
    for (const name of fs.readdirSync(dir)) dateBack(name, 30);
    const replies = `${lab.home('laptop')}/replies`;
    const spy = write(`${lab.dir}/spy/ssh`, `#!/bin/sh\n/usr/bin/ssh "$@" | tee -a ${replies}\n`);
    const client = lab.client(USES_IT);
    const first = await client.json();
    const second = await client.json([], { PATH: `${spy.replace(/\/ssh$/, '')}:/usr/bin:/bin` });
    for (const document of [first, second]) {
      assert.ok(document.age_s >= 29 && document.age_s <= 40, `${document.age_s}`);
      assert.deepEqual([...pick(document, 'error', 'gpu_used'), ids(document).length], ['', 4, 2]);
    }
    assert.match(read(replies), /published\.scontrol/);
    assert.doesNotMatch(read(replies), /NodeName|PartitionName|RUNNING/);
  });

  it('asks the controller for --refresh, fit and cancel, and brings no cancelled job back', async () => {
    const doomed = await lab.submit('alice', '--hold');
    await publish();
    const client = lab.client(`${USES_IT}\nREFRESH_INTERVAL=15`);
    await client.json();
    assert.deepEqual((await counted(() => client.text(['jobs'])))[1], [0, 0, 0]);
    assert.deepEqual((await counted(() => client.text(['fit', '1'])))[1], [1, 1, 1]);
    assert.deepEqual((await counted(() => client.fresh()))[1], [1, 1, 1]);
    await client.text(['cancel', '--yes', doomed]);
    client.configure(USES_IT);
    const [later, reads] = await counted(() => client.json());
    assert.deepEqual(
      [ids(later), reads],
      [
        [jobs.running, jobs.waiting],
        [0, 0, 0],
      ],
    );
  });

  const trap = 'sprung';
  const mishaps = {
    'is 5m old': () => dateBack('scontrol', 300),
    'is dated in the future': () => dateBack('scontrol', -3600),
    'has no file "squeue"': () => fs.rmSync(`${dir}/squeue`),
    'has a damaged file "partitions"': () => edit('partitions', (text) => text.slice(0, -50)),
    'has a damaged file "myjobs"': () => edit('myjobs', (text) => text.replace('RUNNING', 'PENDING')),
    'has a damaged file "config"': () =>
      edit('config', (text) => text.replace(/ \d{10} /, ` x[$(touch\${IFS}${trap})] `)),
    'has a newer format': () => edit('scontrol', (text) => text.replace('snapshot 1', 'snapshot 2')),
  };
  for (const [cause, spoil] of Object.entries(mishaps)) {
    it(`asks directly, with a warning, while the snapshot ${cause}`, async () => {
      await publish();
      const client = lab.client(USES_IT);
      await client.json();
      spoil();
      const [document, [nodeReads]] = await counted(() => refreshLater(client));
      assert.deepEqual([...pick(document, 'error', 'gpu_used'), ids(document).length, nodeReads], ['', 4, 2, 1]);
      assert.ok(document.warnings.join().includes(`snapshot in ${dir} ${cause}`), document.warnings.join());
      await publish();
      assert.deepEqual((await refreshLater(client)).warnings, []);
      assert.ok(!fs.existsSync(`${lab.home('alice')}/${trap}`));
    });
  }

  it("follows the site's file, unless SNAPSHOT_DIR is off", async (t) => {
    // Only the lab sees what is mounted there.
    if (fs.mkdirSync('/etc/cluster-status', { recursive: true })) t.after(() => fs.rmdirSync('/etc/cluster-status'));
    await lab.admin(`mount -t tmpfs -o mode=755 tmpfs /etc/cluster-status
      printf '%s \\r\\n' ${dir} >/etc/cluster-status/snapshot-dir`);
    await publish();
    assert.deepEqual((await counted(() => lab.client().json()))[1], [0, 0, 0]);
    assert.deepEqual((await counted(() => lab.client('SNAPSHOT_DIR=off').json()))[1], [1, 1, 1]);
    await lab.admin('umount /etc/cluster-status');
  });

  it('goes on by itself, alone, and users hear once of a failure, with its error line', async () => {
    const env = { CLUSTER_STATUS_REFRESH_INTERVAL: 1 };
    const publisher = lab.run('root', [lab.binary, 'publish', dir], env);
    try {
      await until('the publisher', () => /Published/.test(publisher.output.stderr));
      assert.match((await runPublish(dir, '--once')).stderr, /Another publish is writing/);
      const client = lab.listener(`SNAPSHOT_DIR=${dir}\nNOTIFY_ERROR_LINES=1`);
      await client.json();
      const id = await lab.submit('alice', '-o failing.log', 'echo "ValueError: no data"; exit 1');
      const told = () => client.notices().filter((notice) => notice.event === 'failed');
      await until('the notice', async () => (await client.json()) && (await sleep(300), told().length > 0));
      await client.json();
      assert.deepEqual(
        told().map((notice) => pick(notice, 'job_id', 'error_line')),
        [[id, 'ValueError: no data']],
      );
    } finally {
      publisher.child.kill();
    }
    assert.equal((await publisher).status, 0);
  });

  it('overwrites no file of another', async () => {
    const config = write(`${lab.dir}/mine/config`, 'SSH_HOST=hpc\n');
    const { status, stderr } = await runPublish(`${lab.dir}/mine`, '--once');
    assert.deepEqual([status, read(config)], [1, 'SSH_HOST=hpc\n']);
    assert.match(stderr, /config is not a snapshot's file/);
  });

  it('withholds private reservations, and refuses and removes all where jobs are private', async () => {
    await lab.reconfigure((conf) => `${conf}\nPrivateData=reservations\n`);
    await publish();
    assert.doesNotMatch(allFiles(), /repair/);
    assert.deepEqual((await counted(() => lab.client(USES_IT).json()))[1], [0, 0, 0]);

    await lab.reconfigure((conf) => conf.replace('PrivateData=reservations', 'PrivateData=jobs'));
    const { status, stderr } = await runPublish(dir, '--once');
    assert.deepEqual([status, fs.readdirSync(dir)], [1, []]);
    assert.match(stderr, /PrivateData=jobs/);
  });
});
