// What the parts of the benchmark measure with.
import fs from 'node:fs';
import path from 'node:path';
import { binary, folder, launch, lines, read, sleep, succeed, user } from '../support/cli.mjs';
import { Lab } from '../support/lab.mjs';

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const ms = (seconds) => `${(seconds * 1000).toFixed(seconds < 0.1 ? 2 : 0)} ms`;
export const me = user({ LC_ALL: 'C' });
export const here = (argv, env) => launch(argv, { env: { ...me.env, ...env } });

export function report(work, figure, target, unit, detail = '') {
  const verdict = figure <= target ? 'ok    ' : 'MISSED';
  console.log(`${verdict} ${work}: ${Number(figure.toPrecision(3))}${unit} (at most ${target}${unit}) ${detail}`);
  if (!(figure <= target)) process.exitCode = 1;
}

/** The median seconds of each command. They take turns, so that a busy spell hits all alike. */
export async function race(commands, runs, run = here, env = {}, flags = []) {
  const file = `${folder()}/times.json`;
  fs.chmodSync(path.dirname(file), 0o777);
  const all = commands.map(() => []);
  for (let turn = 0; turn < 5; turn++) {
    await succeed(
      run(
        ['hyperfine', '-N', '--output=pipe', '-w', '1', '-r', `${runs}`, '--export-json', file, ...flags, ...commands],
        env,
      ),
    );
    JSON.parse(read(file)).results.forEach((result, i) => all[i].push(...result.times));
  }
  return all.map(median);
}

export const megabytes = async (args, env) =>
  (lines((await here(['/usr/bin/time', '-f', '%M', binary, ...args], env)).stderr).at(-1) * 1024) / 1e6;

export async function inLab(options, work) {
  const lab = await new Lab().up(options);
  await work(lab, (argv, env) => lab.run('laptop', argv, env)).finally(lab.down);
}

/** What a running process has used so far, without its children. */
export function usageOf(pid) {
  const ticks = read(`/proc/${pid}/stat`).split(' ').slice(13, 15);
  const peak = read(`/proc/${pid}/status`).match(/VmHWM:\s*(\d+)/)[1];
  return { seconds: (+ticks[0] + +ticks[1]) / 100, megabytes: (peak * 1024) / 1e6 };
}

/** The controller's calls a minute in the next five, by kind. They hold one round of the slowest reads. */
export async function callRates(lab) {
  const before = await lab.calls();
  await sleep(300000);
  const after = await lab.calls();
  const rates = Object.keys(after)
    .filter((kind) => kind.startsWith('REQUEST_') && kind !== 'REQUEST_STATS_INFO')
    .map((kind) => [kind, (after[kind] - (before[kind] ?? 0)) / 5])
    .filter(([, rate]) => rate > 0);
  return {
    of: (kinds) => rates.reduce((sum, [kind, rate]) => sum + (kinds.test(kind) ? rate : 0), 0),
    detail: rates.map((pair) => pair.join(' ')).join(', '),
  };
}
