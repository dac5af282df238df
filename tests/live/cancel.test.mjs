// Cancelling real jobs, from the command line, from --watch and from the menu.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { afterEach, it } from 'node:test';
import { lines, read, succeed, write } from '../support/cli.mjs';
import { withLab } from '../support/lab.mjs';
import { readMenu } from '../support/swiftbar.mjs';
import { inTerminal } from '../support/tmux.mjs';

withLab('cancel', { accounting: true }, (lab) => {
  afterEach(() => lab.clear());
  const queued = async () => lines(await lab.admin('squeue -h -r -t pending,running -o %i')).sort();

  it("touches nothing without a yes, nor when any job is not the user's", async () => {
    const [mine, bobs] = [await lab.running('alice', ''), await lab.running('bob', '-J theirs')];
    const client = lab.client();
    const calls = [[mine], [mine, bobs, '--yes'], ['theirs', '--yes'], ['', '--yes'], ['--yes']];
    const statuses = [];
    for (const words of calls) statuses.push((await client.run(['cancel', ...words])).status);
    assert.deepEqual(statuses, [2, 1, 1, 2, 2]);
    assert.deepEqual(await queued(), [mine, bobs].sort());
  });

  it('takes tasks and names, and counts each task of an array once', async () => {
    const client = lab.listener();
    const [id, other] = [await lab.submit('alice', '-J sweep --array=0-49%2'), await lab.running('alice', '')];
    await client.json();
    assert.match(await client.text(['cancel', `${id}_[10-19]`, `${id}_49`, '-y']), /Cancelled 11 jobs/);
    assert.equal((await queued()).length, 39 + 1);
    assert.match(await client.text(['cancel', 'sweep', '-y']), /Cancelled 39 jobs/);
    await lab.settle();
    assert.deepEqual(await queued(), [other]);
    const whole = await lab.submit('alice', '--array=0-49%1');
    await lab.reach(`${whole}_0`, 'RUNNING');
    await client.text(['cancel', whole, '-y']);
    await lab.settle();
    for (const reader of [client, lab.client()]) {
      const { my_ended_jobs: ended } = await reader.fresh();
      assert.deepEqual(ended.find((job) => job.id === whole).counts, { CANCELLED: 50 });
    }
  });

  it('is sent once, even where the connection breaks under it', async (t) => {
    const id = await lab.running('alice', '');
    // It ends the sshd of its own connection.
    const scancel = write(
      `${lab.dir}/bin/scancel`,
      `#!/bin/sh
      [ "$USER" = alice ] || exec /usr/bin/scancel "$@"
      echo "$*" >>"$HOME/cancels"; pid=$$
      until [ "$(cat /proc/$pid/comm)" = sshd ]; do pid=$(awk '/^PPid/ {print $2}' /proc/$pid/status); done
      kill -9 $pid`,
    );
    t.after(() => fs.rmSync(scancel));
    const { status, stderr } = await lab.client().run(['cancel', id, '--yes']);
    assert.deepEqual([status, read(`${lab.home('alice')}/cancels`)], [3, `-- ${id}\n`]);
    assert.match(stderr, /not known whether anything was cancelled/);
  });

  it('shows a log in --watch, and cancels there only after a y', async (t) => {
    const id = await lab.running('alice', '-J train', 'echo epoch 7; sleep 900');
    const { shows, press } = await inTerminal(t, lab.client().commandLine(['--watch']));
    await shows(/train/);
    await press('/ t r a i n Enter', /▸ ● train/);
    await press('o', /epoch 7/);
    await press('q c', new RegExp(`Cancel job ${id} \\(train\\)\\? y/N`));
    await press('Enter', /c cancel/);
    assert.deepEqual(await queued(), [id]);
    await press('c y', /Cancelled 1 job/);
    assert.deepEqual(await queued(), []);
  });

  it('opens a terminal from the menu, and asks there', async (t) => {
    const id = await lab.running('alice', '-J train', 'echo epoch 7; sleep 900');
    const client = lab.client();
    // macOS's would run the script in a new window.
    write(`${lab.dir}/bin/open`, `#!/bin/sh\nprintf %s "$3" >${client.dir}/opened`);
    const menu = readMenu(await client.text(['--swiftbar']));
    const click = async (title) => {
      const { params } = menu.find((line) => line.title.trim() === title && line.params.param2 === id);
      await succeed(client.run(Object.keys(params).flatMap((key) => (key.startsWith('param') ? params[key] : []))));
      return inTerminal(t, lab.argv('laptop', [read(`${client.dir}/opened`)]).join(' '));
    };
    const log = await click('Show the log…');
    await log.shows(/epoch 7/);
    await (await click('Cancel…')).press('n Enter', /train[^]*Nothing was cancelled/);
    assert.deepEqual(await queued(), [id]);
    await (await click('Cancel…')).press('y Enter', /Cancelled 1 job/);
    assert.deepEqual(await queued(), []);
  });
});
