import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { pick, read, sleep, until, write } from '../support/cli.mjs';
import { assertKept } from '../support/kept.mjs';
import { withLab } from '../support/lab.mjs';
import { addressOf, during } from '../support/servers.mjs';

withLab('faults', { extra: 'MessageTimeout=3' }, (lab) => {
  const standIn = (name, text) => write(`${lab.dir}/bin/${name}`, `#!/bin/sh\n${text}\n`);
  const real = (name) => fs.rmSync(`${lab.dir}/bin/${name}`);
  const leftovers = () =>
    lab
      .processes()
      .filter(({ command }) => /^(\S*\/)?(scontrol|squeue|timeout|sh -s|ssh -T|cluster-status)/.test(command));
  const sessions = () =>
    lab
      .processes()
      .filter(({ command }) => /^sshd.*alice/.test(command))
      .map(({ pid }) => pid);

  /** `cause` makes the fault, and returns what mends it. */
  function fault(title, kind, cause, config = 'QUERY_TIMEOUT=4') {
    it(`${title}: says so, keeps the data, and recovers`, async () => {
      const others = sessions();
      const client = lab.client(config);
      const good = await client.json();
      assert.equal(good.gpu_used, 3);
      client.age(20);
      const mend = await cause(
        client,
        sessions().filter((pid) => !others.includes(pid)),
      );
      const result = await client.run();
      await mend();
      const document = JSON.parse(result.stdout);
      assertKept(document);
      assert.deepEqual(
        [result.status, result.stderr, ...pick(document, 'error_kind', 'stale', 'gpu_used', 'epoch')],
        [0, '', kind, true, 3, good.epoch - 20],
        document.error,
      );
      assert.match(`${document.error}\n${document.remedy}`, /^.+\n.+$/);
      assert.ok(result.ms < 20000, `${result.ms} ms`);
      await until('no process to be left', () => leftovers().length === 0, 5);
      assert.ok(!fs.existsSync(`${client.cache()}/lock`));
      client.age(16);
      assert.deepEqual(pick(await client.json(), 'error', 'stale', 'gpu_used'), ['', false, 3]);
    });
  }
  const freeze = (pids) => {
    pids.forEach((pid) => process.kill(pid, 'SIGSTOP'));
    return () => pids.filter((pid) => fs.existsSync(`/proc/${pid}`)).forEach((pid) => process.kill(pid, 'SIGCONT'));
  };

  it('has a job to show', () => lab.running('alice', '--gres=gpu:3'));

  fault('the controller is down', 'controller', async () => {
    await lab.stop('slurmctld');
    return () => lab.reconfigure((text) => text);
  });
  fault('the controller hangs', 'controller', () => freeze([lab.pid('slurmctld')]));
  fault('the connection is refused', 'network', async (client, own) => {
    await lab.stop('sshd');
    own.forEach((pid) => process.kill(pid));
    return () =>
      lab
        .start('sshd')
        .then(() => until('sshd', async () => (await lab.run('laptop', ['ssh', 'hpc', 'true'])).status === 0));
  });
  fault('the link freezes under a live master, at default settings', 'link', (client, own) => freeze(own), '');
  fault('the link is cut in mid-reply', 'link', (client, own) => {
    standIn('scontrol', `kill ${own.join(' ')} 2>/dev/null; sleep 1`);
    return () => real('scontrol');
  });
  fault('Slurm is not found', 'slurm_missing', async () => {
    await lab.admin('mount --bind /dev/null /usr/bin/scontrol');
    return () => lab.admin('umount /usr/bin/scontrol');
  });
  fault('nodes are private', 'denied', async () => {
    await lab.reconfigure((text) => `${text}PrivateData=nodes\n`);
    return () => lab.reconfigure((text) => text.replace('PrivateData=nodes\n', ''));
  });
  fault('the cache is read-only', 'cache', (client) => {
    fs.chmodSync(client.cache(), 0o500);
    return () => fs.chmodSync(client.cache(), 0o700);
  });
  fault('the cache is full', 'cache', async (client) => {
    const cache = client.cache();
    await lab.admin(
      `cp -a ${cache} ${cache}.copy; mount -t tmpfs -o size=256k tmpfs ${cache}; cp -a ${cache}.copy/. ${cache}; rm -r ${cache}.copy; cat /dev/zero >${cache}/filler || true`,
    );
    return () => lab.admin(`umount -l ${cache}`);
  });
  fault(
    'the reply is endless',
    'too_large',
    () => {
      const rc = write(`${lab.home('alice')}/.bashrc`, 'exec cat /dev/zero');
      return () => fs.rmSync(rc);
    },
    '',
  );

  it('reads the cluster again when any file of the cache is damaged', async () => {
    const client = lab.client();
    await client.json();
    for (const name of ['scontrol', 'myjobs', 'squeue', 'state', 'memory', 'partitions']) {
      fs.truncateSync(`${client.cache()}/${name}`, 40);
      const document = await client.json();
      assert.deepEqual(
        [document.error, document.gpu_used, document.my_jobs.length, document.partitions[0].running],
        ['', 3, 1, 1],
        name,
      );
    }
  });

  it('survives kill -9 at any moment', async () => {
    const client = lab.client();
    await client.json();
    for (let delay = 5; delay < 200; delay += 13) {
      const victim = client.run(['--refresh']);
      await sleep(delay);
      victim.child.kill('SIGKILL');
      await victim;
      assert.deepEqual(pick(await client.json(), 'error', 'gpu_used'), ['', 3]);
    }
    assert.equal((await client.fresh()).error, '');
    assert.deepEqual(
      fs.readdirSync(client.cache()).filter((name) => /lock|tmp/.test(name)),
      [],
    );
  });

  it('asks again when the clock has jumped either way', async () => {
    const client = lab.client();
    await client.json();
    for (const seconds of [86400, -86400]) {
      client.age(seconds);
      const document = await client.json();
      assert.ok(document.error === '' && Math.abs(document.epoch - Date.now() / 1000) < 10);
    }
  });

  it("marks last night's data stale while another run holds the lock", async () => {
    const client = lab.client();
    await client.json();
    client.age(30000);
    const owner = write(`${client.cache()}/lock/1@elsewhere`, '');
    await lab.admin(`chown -R laptop ${client.cache()}`);
    assert.deepEqual(pick(await client.json(), 'error_kind', 'stale', 'gpu_used'), ['busy', true, 3]);
    fs.utimesSync(owner, Date.now() / 1000 - 91, Date.now() / 1000 - 91);
    assert.deepEqual(pick(await client.json(), 'error', 'stale'), ['', false]);
  });

  it('keeps apart the complaints of the two commands that run side by side', async (t) => {
    standIn('scontrol', 'echo "only a warning" >&2; exec /usr/bin/scontrol "$@"');
    standIn('squeue', 'echo "half a row"; echo "no jobs today" >&2; exit 1');
    t.after(() => real('squeue'));
    const partial = await lab.client().json();
    assert.deepEqual(
      [...pick(partial, 'error', 'gpu_used', 'my_jobs_known', 'my_jobs'), partial.warnings[0]],
      ['', 3, false, undefined, 'Your jobs could not be read (no jobs today)'],
    );
    assert.equal((await lab.client().run(['jobs'])).status, 3);
    standIn('scontrol', 'echo "no nodes today" >&2; exit 1');
    assert.equal((await lab.client().json()).error, 'scontrol failed: no nodes today');
    real('scontrol');
    standIn('squeue', 'echo "only a warning" >&2; exec /usr/bin/squeue "$@"');
    const document = await lab.client().json();
    assert.deepEqual([document.error, document.my_jobs.map((job) => job.gpu_count)], ['', [3]]);
  });

  it('serves old data as old, and answers no fit from it', async (t) => {
    const client = lab.client();
    const url = await addressOf(during(t, client.run(['serve', '--port', '0'])));
    assert.match(await lab.fetch(`${url}?gpus=1`), /Cluster read at[^]*Fits now/);

    client.age(20);
    standIn('scontrol', 'echo "no nodes today" >&2; exit 1');
    t.after(() => real('scontrol'));
    for (const path of ['?gpus=1', 'heatmap', 'availability', 'mining', 'events']) {
      const html = await lab.fetch(url + path);
      assert.match(html, /Last good data at[^]*no nodes today/, path);
      assert.doesNotMatch(html, /Cluster read at|Fits now/, path);
    }
  });

  it('shows the rest when only the queue fails', async (t) => {
    standIn(
      'squeue',
      'case "$*" in *SchedNodes*) echo "no queue today" >&2; exit 1 ;; esac; exec /usr/bin/squeue "$@"',
    );
    t.after(() => real('squeue'));
    const document = await lab.client().json();
    assert.deepEqual(pick(document, 'error', 'gpu_used', 'queue_known', 'warnings'), [
      '',
      3,
      false,
      ['The queue could not be read (no queue today)'],
    ]);
  });

  it('asks a slow controller less often, and says so', async (t) => {
    standIn(
      'scontrol',
      `case "$*" in *node*) echo >>${lab.home('alice')}/asked; sleep 2 ;; esac; exec /usr/bin/scontrol "$@"`,
    );
    t.after(() => real('scontrol'));
    const client = lab.client();
    assert.match((await client.json()).warnings.join(), /slow to answer.* every (6|7|8)\d s/);
    for (const [seconds, calls] of [
      [50, 1],
      [40, 2],
    ]) {
      client.age(seconds);
      assert.deepEqual([(await client.json()).stale, read(`${lab.home('alice')}/asked`).length], [false, calls]);
    }
  });

  it('backs off across processes, until the VPN comes up', async (t) => {
    const log = `${lab.home('laptop')}/dials`;
    standIn(
      'ssh',
      `case "$*" in -G*) ;; *) echo >>${log}; echo 'ssh: connect to host hpc port 22: Connection refused' >&2; exit 255 ;; esac`,
    );
    t.after(() => real('ssh'));
    const client = lab.client(`VPN_CHECK_COMMAND='exit $(cat ${lab.dir}/vpn)'`);
    const poll = async (vpn) => {
      write(`${lab.dir}/vpn`, vpn);
      return [(await client.json()).error_kind, read(log).length];
    };
    assert.deepEqual(
      [await poll('7'), await poll('7')],
      [
        ['network', 1],
        ['network', 1],
      ],
    );
    client.age(16);
    assert.deepEqual(await poll('7'), ['network', 2]);
    client.age(16);
    assert.deepEqual(
      [await poll('7'), await poll('1'), await poll('0'), await poll('0')],
      [
        ['network', 2],
        ['vpn', 2],
        ['network', 3],
        ['network', 3],
      ],
    );
  });
});
