// Slow sites, at a fifth of the usual deadlines.
import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import fs from 'node:fs';
import { afterEach, it } from 'node:test';
import { lines, named, pick, read, root, until, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';
import { during } from '../support/servers.mjs';

withLab('slow sites', {}, (lab) => {
  const HURRIED = 'QUERY_TIMEOUT=3';
  const WHOLE_QUEUE = '*SchedNodes*';
  const beforeSqueue = (pattern, command) =>
    write(
      `${lab.dir}/bin/squeue`,
      `#!/bin/sh\ncase "$*" in ${pattern}) ${command} ;; esac\nexec /usr/bin/squeue "$@"\n`,
    );
  const slowShell = (seconds) => write(`${lab.home('alice')}/.bashrc`, `sleep ${seconds}`);
  const once = (client, check) =>
    until('the background', async () => {
      const document = await client.json();
      return check(document) && document;
    });

  afterEach(async () => {
    await until('the background to end', () => !lab.processes().some(({ command }) => /--background/.test(command)));
    for (const file of [`${lab.dir}/bin/squeue`, `${lab.home('alice')}/.bashrc`]) fs.rmSync(file, { force: true });
  });

  it('has a job to show', () => lab.running('alice', '--gres=gpu:3'));

  it('shows the nodes at once beside a slow shell and a slow queue, and the queue when it comes', async () => {
    const asked = `${lab.home('alice')}/asked`;
    slowShell(1);
    beforeSqueue(WHOLE_QUEUE, `echo asked >>${asked}; sleep 8`);
    const client = lab.client(HURRIED);
    const first = await client.json();
    assert.deepEqual([...pick(first, 'error', 'gpu_used', 'queue_known'), first.my_jobs.length], ['', 3, false, 1]);
    assert.match(first.warnings.join(), /still being read: the queue/);

    const whole = await once(client, (document) => document.queue_known);
    assert.deepEqual([named(whole.partitions, 'gpu').running, whole.queue_stale], [1, false]);

    client.age(150);
    const later = await client.json();
    assert.deepEqual(pick(later, 'stale', 'queue_known', 'queue_stale'), [false, true, true]);
    assert.equal(lines(read(asked)).length, 2);
  });

  for (const shown of [1, 0]) {
    it(`does not wait for slow jobs of one's own, with SHOW_MY_JOBS=${shown}`, async () => {
      beforeSqueue('*" -u "*', 'sleep 4');
      const client = lab.client(`${HURRIED}\nSHOW_MY_JOBS=${shown}`);
      const first = await client.json();
      assert.deepEqual(
        [...pick(first, 'error', 'gpu_used', 'my_jobs'), named(first.partitions, 'gpu').mine, first.warnings.length],
        ['', 3, undefined, 1, shown],
      );
      await until('the jobs', async () => (await client.run(['jobs'])).status === 0);
      client.age(3600);
      assert.equal(JSON.parse(await client.text(['jobs', '--json'])).my_jobs.length, 1);
    });
  }

  it('names a shell that is slow to start, and gets its data in the background', async () => {
    slowShell(7);
    const client = lab.client(HURRIED);
    const logins = lab.logins();
    const first = await client.json();
    assert.equal(first.error_kind, 'slow_shell');
    assert.match(first.error + first.remedy, /Your shell on hpc.*bashrc/);

    const whole = await once(client, (document) => document.error === '');
    assert.deepEqual([whole.gpu_used, whole.my_jobs.length, lab.logins() - logins], [3, 1, 1]);
    assert.match(whole.warnings.join(), /Your shell on hpc takes [78] s to start/);
  });

  it('gets a long queue over a slow link', async () => {
    const proxy = write(`${lab.dir}/slow_link.mjs`, read(`${root}/tests/support/slow_link.mjs`));
    const config = `${lab.home('laptop')}/.ssh/config`;
    write(
      config,
      `Host hpc-slow\n  User alice\n  ProxyCommand ${process.execPath} ${proxy} %h %p 64000\n${read(config)}`,
    );
    // The names do not compress.
    const rows = Array.from({ length: 12000 }, () => `gpu|PENDING|${crypto.randomBytes(32).toString('hex')}\n`);
    beforeSqueue(WHOLE_QUEUE, `exec cat ${write(`${lab.dir}/queue`, rows.join(''))}`);

    const client = lab.client(`${HURRIED}\nSSH_HOST=hpc-slow`);
    assert.deepEqual(pick(await client.json(), 'error', 'gpu_used', 'queue_known'), ['', 3, false]);
    const whole = await once(client, (document) => document.queue_known);
    assert.deepEqual([whole.error, named(whole.partitions, 'gpu').pending], ['', rows.length]);
  });

  it("follows the laptop's time zone in a running stream", async (t) => {
    const hoursEast = (hours) => {
      const counts = Buffer.alloc(24);
      counts.writeInt32BE(1, 16);
      counts.writeInt32BE(4, 20);
      const zone = Buffer.alloc(6);
      zone.writeInt32BE(hours * 3600);
      return Buffer.concat([Buffer.from('TZif'), Buffer.alloc(16), counts, zone, Buffer.from('ZZZ\0')]);
    };
    const client = lab.client('REFRESH_INTERVAL=600');
    const { epoch } = await client.json();
    const stream = during(t, client.run(['--swiftbar-stream', '--follow']));
    for (const hours of [3, -5]) {
      await lab.admin(`mount --bind ${write(`${lab.dir}/zone${hours}`, hoursEast(hours))} /etc/localtime`);
      const time = new Date((epoch + hours * 3600) * 1000).toISOString().slice(11, 16);
      await until(`the time ${time}`, () => stream.output.stdout.includes(`Updated ${time}`), 10);
    }
  });
});
