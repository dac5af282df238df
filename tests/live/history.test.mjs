import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { pick, read, sleep, until, write } from '../support/cli.mjs';
import { squares } from '../support/heat.mjs';
import { withLab } from '../support/lab.mjs';
import { csv, sql, traces } from '../support/past.mjs';
import { certificates, during, prometheus, steady } from '../support/servers.mjs';

withLab('history, the heat map and mining', { accounting: true }, (lab) => {
  const drained = () => until('the queue to empty', async () => (await lab.admin('squeue -h')) === '', 120);

  async function cost(work) {
    const before = await lab.calls();
    await work();
    const made = Object.entries(await lab.calls()).map(([name, count]) => [name, count - (before[name] ?? 0)]);
    return Object.fromEntries(made.filter(([name, count]) => /INFO$/.test(name) && count > 0));
  }

  it('mines a real pipeline and a real burst, recorded live or imported', async (t) => {
    const live = lab.client('REFRESH_INTERVAL=1\nQUEUE_INTERVAL=1');
    const recording = during(t, live.run(['record']));
    await until('the recorder', () => /Recording/.test(recording.output.stderr));
    for (const name of ['prepare', 'train', 'report']) write(`${lab.home('alice')}/${name}.sh`, '#!/bin/sh\nsleep 1\n');
    await lab.sh(
      'alice',
      `for run in 1 2; do
      id=$(sbatch --parsable prepare.sh); id=$(sbatch --parsable -d afterok:$id --gres=gpu:2 train.sh); sbatch -d afterok:$id report.sh; done`,
    );
    await lab.submit('carol', '--array=1-20 -J sweep', 'true');
    await drained();
    const completed = async (client) =>
      csv(await client.text(['export'])).filter((row) => row['concept:name'] === 'COMPLETED').length === 26;
    await until('the last endings', () => completed(live));

    const imported = lab.client();
    await until('the accounting', () => imported.text(['record', '--since', '1d']).then(() => completed(imported)));
    assert.equal(JSON.parse(await imported.text(['record', '--since', '1d', '--json'])).new_events, 0);
    for (const client of [live, imported]) {
      const mined = await client.json(['analyze', '--json', '--case', 'workflow', '--user', 'alice']);
      assert.deepEqual(pick(mined, 'cases', 'fitness', 'tree'), [
        2,
        1,
        { op: 'seq', children: ['prepare.sh', 'train.sh', 'report.sh'] },
      ]);
      assert.deepEqual(
        (await client.json(['analyze', '--json'])).batches.map((batch) => pick(batch, 'account', 'jobs')),
        [['biology', 20]],
      );
      const log = await client.text(['export']);
      assert.equal(Object.keys(traces(log)).length, 26);
      const row = csv(log).find((event) => event.command.endsWith('train.sh') && event['concept:name'] === 'RUNNING');
      const start = await lab.admin(`TZ=UTC sacct -n -X -P -j ${row.job_id} -o start`);
      assert.deepEqual(pick(row, 'time:timestamp', 'org:resource', 'account', 'gpus'), [
        `${start}+00:00`,
        'alice',
        'physics',
        '2',
      ]);
    }
  });

  it('mines the same jobs from each form of a real sacct file', async () => {
    const running = await lab.running('alice', '-w a1 --gres=gpu:4');
    await lab.admin(
      `scancel ${await lab.submit('alice', '-w a1 --gres=gpu:4 -J "a|b, c"')}; sleep 1; scancel ${running}`,
    );
    const columns = 'JobID,JobName,User,Account,Partition,State,Submit,Start,End,ReqTRES,AllocTRES,NodeList';
    const client = lab.client();
    async function mine(flags, ...more) {
      const file = write(`${client.dir}/saved`, await lab.admin(`sacct -a -S now-1days ${flags}`));
      const { cases, edges } = await client.json(['analyze', '--json', '--log', file, ...more]);
      return [cases, edges.map((edge) => `${edge.from} ${edge.to} ${edge.count}`).sort()];
    }
    const expected = [28, ['PENDING CANCELLED 1', 'PENDING RUNNING 27', 'RUNNING CANCELLED 1', 'RUNNING COMPLETED 26']];
    await until(
      'the cancelled jobs',
      async () => (await lab.admin('sacct -a -X -P')).match(/CANCELLED/g)?.length === 2,
    );
    await drained();
    const withColumns = ['-P', '-p -X', '-P --delimiter=";"', ''].map((flags) => `${flags} -o ${columns}`);
    for (const flags of [...withColumns, '', '-P', '-P -o ALL', '-o ALL', '--json']) {
      assert.deepEqual(await mine(flags), expected, flags);
    }
    assert.deepEqual(await mine(`-n -P -o ${columns}`, '--columns', columns), expected);
  });

  it('fetches the jobs that it missed in an outage, and fails while it cannot', async (t) => {
    const client = lab.client();
    const [sacct, days] = [`${lab.dir}/bin/sacct`, 3];
    t.after(() => fs.rmSync(sacct, { force: true }));
    await client.text(['record', '--once']);
    await sql(`${client.dir}/history.db`, `UPDATE marks SET at = at - ${days * 86400} WHERE source = 'logged'`);

    write(sacct, '#!/bin/sh\necho "the database is down" >&2; exit 1\n');
    const failed = await client.run(['record', '--once', '--refresh', '--json']);
    assert.deepEqual([failed.status, JSON.parse(failed.stdout).ok], [3, false]);
    assert.match(failed.stderr, /the database is down/);

    // The real accounting has nothing that old, so one job is added for a query that reaches back to it.
    const end = Math.floor(Date.now() / 1000) - 2 * 86400;
    const row = `9999|9999|COMPLETED|gpu|dora|lab|lab|normal|${end}|${end}|${end}|0:00|1:00|a1|0:0|||||missed`;
    write(
      sacct,
      `#!/bin/sh
      from=$(printf '%s\\n' "$@" | sed -n '/^-S$/{n;p}')
      [ "$(date -d "$from" +%s)" -gt ${end} ] || echo '${row.replaceAll('|', '\x1f')}'
      exec /usr/bin/sacct "$@"`,
    );
    await client.text(['record', '--once', '--refresh']);
    assert.deepEqual(traces(await client.text(['export', '--user', 'dora'])), {
      9999: ['PENDING', 'RUNNING', 'COMPLETED'],
    });
    assert.equal((await client.run(['record', '--once', '--refresh'])).stderr, '');
  });

  it('files one cluster once, under whatever user or alias', async () => {
    const client = lab.client('SSH_HOST=\n[a]\nSSH_HOST=hpc\n[b]\nSSH_HOST=alice@hpc\n[c]\nSSH_HOST=hpc-bob');
    await client.text(['record', '--once']);
    assert.deepEqual(await sql(`${client.dir}/history.db`, 'SELECT host FROM clusters'), ['hpc']);
    assert.equal(await client.text(['export', '--cluster', 'c']), await client.text(['export']));
  });

  it("leaves no user's number in a capture, and their limits still hold", async () => {
    await lab.admin('sacctmgr -i modify qos normal set MaxTRESPerUser=gres/gpu=3');
    await lab.running('alice', '--gres=gpu:2');
    const client = lab.client();
    await client.text(['capture', `${client.dir}/report`]);
    const left = (document) => document.partitions[0].gpu_limit.left;
    const replayed = await client.json([], { MOCK_DIR: `${client.dir}/report` });
    await lab.admin('sacctmgr -i modify qos normal set MaxTRESPerUser=gres/gpu=-1');
    await lab.clear();

    assert.equal(left(replayed), 1);
    const uid = new RegExp(`\\b${lab.account('alice')[2]}\\b`);
    for (const name of fs.readdirSync(`${client.dir}/report`)) {
      assert.doesNotMatch(fs.readFileSync(`${client.dir}/report/${name}`, 'utf8'), uid, name);
    }
  });

  it('keeps the runs of a requeued job apart', async () => {
    const client = lab.client();
    const id = await lab.running('bob', '--requeue');
    await client.text(['record', '--once']);
    await sleep(1100);
    await lab.admin(`scontrol requeuehold ${id}`);
    await lab.reach(id, 'PENDING');
    await until('the second run', async () => {
      await client.text(['record', '--once', '--refresh']);
      return traces(await client.text(['export', '--user', 'bob']))[id].includes('REQUEUED');
    });
    assert.deepEqual(traces(await client.text(['export', '--user', 'bob'])), {
      [id]: ['PENDING', 'RUNNING', 'REQUEUED'],
      [`${id}#2`]: ['PENDING'],
    });
    await lab.clear();
  });

  it("puts each job on Slurm's own cards, with the use that the widgets recorded at no extra query", async () => {
    const [theirs, ours] = [
      await lab.running('bob', '-w a2 --gres=gpu:1'),
      await lab.running('alice', '-w a2 --gres=gpu:2'),
    ];
    assert.deepEqual(await cost(() => lab.client('HISTORY=1').json()), await cost(() => lab.client().json()));
    const client = lab.client('HISTORY=1\nJOB_GPU_USAGE=1');
    await client.json();
    const map = squares(await client.text(['heatmap']));
    assert.deepEqual(
      [0, 1, 2, 3].map((i) => map[`a2/${i}`].text.match(/job (\d+)/)?.[1]),
      [theirs, ours, ours, undefined],
    );
    assert.deepEqual(
      [map['a2/0'].use, map['a2/1'].use],
      [
        [null, null, null],
        [77, 77, 77],
      ],
    );
  });

  it("shows a completing job's cards as held", async (t) => {
    const slowEpilog = write(
      `${lab.dir}/run/hook`,
      `#!/bin/sh\nPATH=/usr/bin:/bin\n[ $1 = prolog ] || ${lab.gate('epilog')}\n`,
    );
    t.after(() => (fs.rmSync(slowEpilog), lab.open('epilog'), lab.settle()));
    const id = await lab.submit('alice', '-w a1 --gres=gpu:3', 'true');
    await lab.reach(id, 'COMPLETING');
    const map = squares(await lab.client().text(['heatmap']));
    assert.deepEqual(
      [0, 1, 2, 3].map((i) => map[`a1/${i}`].text.match(/job (\d+) .*, completing\nwhich of/)?.[1]),
      [id, id, id, undefined],
    );
  });

  it('reaches a protected Prometheus through the login node, with no other sign-in', async (t) => {
    const tls = await certificates('DNS:localhost');
    const past = steady(['DCGM_FI_DEV_GPU_UTIL{gpu="3",Hostname="a2"} 11']);
    const url = await prometheus(t, { past, tls, start: (argv) => lab.run('root', argv) });
    const config = `PROMETHEUS_VIA_SSH=1\nPROMETHEUS_CA_FILE=${tls.ca}\nPROMETHEUS_URL=`;
    const client = lab.client(config + url.replace('127.0.0.1', 'localhost'));
    const spy = write(`${lab.dir}/spy/ssh`, `#!/bin/sh\necho "$*" >>${client.dir}/calls\nexec /usr/bin/ssh "$@"\n`);
    const draw = () => client.run(['heatmap', '--showidle'], { PATH: `${spy.replace(/\/ssh$/, '')}:/usr/bin:/bin` });
    const logins = lab.logins();
    assert.deepEqual([squares((await draw()).stdout)['a2/3'].use[1], lab.logins() - logins], [11, 1]);
    assert.ok(read(`${client.dir}/calls`).includes(`-W [localhost]:${new URL(url).port} `));

    client.configure(config + url);
    assert.match((await draw()).stderr, /through the login node \(.*not trusted/);
    client.configure(`${config}http://127.0.0.1:1`);
    assert.match((await draw()).stderr, /no answer from 127.0.0.1 through the login node/);
    assert.deepEqual(
      lab.processes().filter(({ command }) => command.includes(' -W ')),
      [],
    );
  });

  it('asks the cluster no more for 100 viewers at once than for one', async (t) => {
    async function view(count, port) {
      const server = during(t, lab.client('REFRESH_INTERVAL=300\nQUEUE_INTERVAL=300').run(['serve', '--port', port]));
      await until('the server', () => server.output.stdout);
      const viewers = `for i in $(seq ${count}); do for page in heatmap status.json; do
        { exec 3<>/dev/tcp/127.0.0.1/${port}; printf 'GET /%s HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' $page >&3; sed -n 1p <&3; } & done; done; wait`;
      assert.equal((await lab.sh('laptop', viewers)).match(/ 200 OK/g).length, 2 * count);
    }
    assert.deepEqual(await cost(() => view(100, 8001)), await cost(() => view(1, 8002)));
  });
});
