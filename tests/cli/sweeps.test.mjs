// A front end counts a huge sweep without reading each job, and must say what the whole JSON says.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { pick, random, user } from '../support/cli.mjs';
import { NOW, sweepMock } from '../support/sweeps.mjs';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const LISTS = ['my_jobs', 'my_running_arrays', 'my_waiting_jobs', 'my_ended_jobs'];
const totals = (document) => LISTS.map((name) => document[`${name}_total`]);
/** The mock's clock stands still, so these move with ours. */
const timeless = (value) =>
  JSON.parse(JSON.stringify(value, (key, member) => (/epoch|^time$|^end$|^age_s$/.test(key) ? undefined : member)));

/** Checks that the brief document is the whole one with shorter lists, and gives it. */
async function briefOf(jobs) {
  const me = user({ MOCK_DIR: sweepMock(jobs) });
  const [brief, whole] = [await me.json(['--brief']), await me.json()];
  assert.equal(whole.error, '');
  assert.deepEqual(
    totals(whole),
    LISTS.map((name) => whole[name].length),
  );
  for (const cluster of [whole, ...whole.clusters]) {
    for (const name of LISTS) cluster[name] = cluster[name].slice(0, 200);
  }
  assert.deepEqual(timeless(brief), timeless(whole));
  return brief;
}

it('counts all waiting jobs, and lists the first 200', async () => {
  const brief = await briefOf({ waiting: times(2000, (i) => ({ id: `${1000 + i}`, name: `run-${i}` })) });
  assert.deepEqual([totals(brief), brief.my_waiting_jobs.length], [[0, 0, 2000, 0], 200]);
});

it("counts an array's tasks and hours, also those that squeue and sacct both list", async () => {
  const ended = times(3000, (i) => ({
    id: `7_${i}`,
    state: i % 500 === 9 ? 'FAILED' : 'COMPLETED',
    end: NOW - 3000 + i,
  }));
  const brief = await briefOf({ ended, lately: ended.slice(-700) });
  assert.deepEqual(
    brief.my_ended_jobs.map((row) => pick(row, 'id', 'counts', 'gpu_hours')),
    [['7', { COMPLETED: 2994, FAILED: 6 }, 300]],
  );
});

it('keeps an array among the waiting while a range of its tasks is', async () => {
  const ended = times(1000, (i) => ({ id: `7_${i}`, state: 'COMPLETED', end: NOW - 1000 + i }));
  const brief = await briefOf({ ended, waiting: [{ id: '7_[1000-4999%4]', reason: 'JobArrayTaskLimit' }] });
  assert.deepEqual(
    [totals(brief), brief.my_waiting_jobs[0].counts],
    [[0, 0, 1, 0], { PENDING: 4000, COMPLETED: 1000 }],
  );
});

it('shows the one job that failed, and the one that is stuck, behind thousands that did not', async () => {
  const ended = times(2000, (i) => ({
    id: `${100 + i}`,
    state: i === 3 ? 'FAILED' : 'COMPLETED',
    end: NOW - 2000 + i,
  }));
  const waiting = times(2000, (i) => ({ id: `${5000 + i}` }));
  waiting.push({ id: '9000', name: 'report', reason: 'DependencyNeverSatisfied', dependency: 'afterok:103(failed)' });
  await briefOf({ ended, waiting });
  const menu = await user({ MOCK_DIR: sweepMock({ ended, waiting }) }).text(['--plain']);
  assert.match(menu, /report.*never/i);
  assert.match(menu, /✕.*(sweep|103)/);
});

it('agrees with the whole document on sweeps of every shape', async () => {
  for (const seed of [1, 2, 3, 4, 5, 6]) {
    const { below, one, chance } = random(seed);
    const id = (base, i) => (chance(50) ? `${base + i}` : `${base - 1 - below(4)}_${i}`);
    const name = () => one('a', 'a', 'b', `c${below(400)}`);
    const ended = times(2500, (i) => ({
      id: id(one(1000, 1000, 1000, 9000), i),
      name: name(),
      state: one('COMPLETED', 'COMPLETED', 'COMPLETED', 'FAILED', 'CANCELLED', 'TIMEOUT'),
      end: NOW - 1 - 30 * i,
    }));
    const waiting = times(1500, (i) => ({
      id: id(9000, 3000 + i),
      name: name(),
      reason: one('Priority', 'Priority', 'Priority', 'JobHeldUser', 'QOSMaxGRESPerUser'),
    }));
    await briefOf({ ended, waiting, lately: ended.slice(0, 400) });
  }
});

it('lists every job of a sweep in jobs, and finds any one of them', async () => {
  const ended = times(1000, (i) => ({ id: `${100 + i}`, name: `run-${i}`, state: 'COMPLETED', end: NOW - 1000 + i }));
  const me = user({ MOCK_DIR: sweepMock({ ended }) });
  assert.match(await me.text(['jobs', '105']), /run-5\b[^]*gpu/);
  assert.equal((await me.json(['jobs', '--json'])).my_ended_jobs.length, 1000);
});
