// `analyze --log` on sacct's output as people save it. tests/live/history.test.mjs has that of a real Slurm.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { pick, user } from '../support/cli.mjs';

const NAMES = 'JobID JobName User Account Partition State Submit Start End Elapsed ReqTRES AllocTRES NodeList'.split(
  ' ',
);
const at = (time) => `2026-02-03T${time}:00`;
const tres = 'cpu=8,gres/gpu=2,mem=64G';
const ROWS = [
  [
    '7001',
    'train',
    'ada',
    'vision',
    'gpu',
    'COMPLETED',
    at('09:00'),
    at('09:05'),
    at('11:05'),
    '02:00:00',
    tres,
    `billing=8,${tres}`,
    'a[1,3]',
  ],
  [
    '7001.batch',
    'batch',
    '',
    'vision',
    '',
    'COMPLETED',
    at('09:05'),
    at('09:05'),
    at('11:05'),
    '02:00:00',
    '',
    tres,
    'a1',
  ],
  [
    '7002_1',
    'score',
    'ben',
    'speech',
    'gpu',
    'OUT_OF_MEMORY',
    at('09:30'),
    at('09:45'),
    at('09:46'),
    '00:01:00',
    tres,
    tres,
    'a2',
  ],
  [
    '7003',
    'tune',
    'ada',
    'vision',
    'gpu',
    'CANCELLED by 1201',
    at('10:00'),
    at('10:20'),
    at('10:20'),
    '00:00:00',
    tres,
    '',
    'None assigned',
  ],
];
const EDGES = [
  'PENDING CANCELLED 1 1200',
  'PENDING RUNNING 2 600',
  'RUNNING COMPLETED 1 7200',
  'RUNNING OUT_OF_MEMORY 1 60',
];

const table = (rows, delimiter, end = '') => rows.map((row) => `${row.join(delimiter)}${end}\n`).join('');
const edges = (json) => json.edges.map((edge) => `${edge.from} ${edge.to} ${edge.count} ${edge.median_s}`).sort();
const only = (...names) => [NAMES, ...ROWS].map((row) => names.map((name) => row[NAMES.indexOf(name)]));

/** sacct's fixed columns: the first to the left, the others to the right, and a plus where one is cut. */
function fixed([names, ...rows]) {
  const widths = names.map((name) => ({ JobID: 12, Submit: 19, Start: 19, End: 19, NodeList: 15 })[name] ?? 10);
  const fit = (cell, i) => {
    const kept = cell.length > widths[i] ? `${cell.slice(0, widths[i] - 1)}+` : cell;
    return i === 0 ? kept.padEnd(widths[i]) : kept.padStart(widths[i]);
  };
  return table(
    [names, widths.map((width) => '-'.repeat(width)), ...rows].map((row) => row.map(fit)),
    ' ',
    ' ',
  );
}

/** `number` writes a number as that version does, and `state` a state. */
function asJson(number, state) {
  const time = (text) => Date.parse(`${text}Z`) / 1000;
  const jobs = ROWS.filter(([id]) => !id.includes('.')).map(([id, name, user, account, partition, word, ...rest]) => ({
    job_id: parseInt(id),
    array: { job_id: id.includes('_') ? 7002 : 0, task_id: number(id.includes('_') ? 1 : null), task: '' },
    ...{ name, user, account, partition, nodes: rest[6] },
    state: { current: state(word.split(' ')[0]) },
    time: { submission: time(rest[0]), start: time(rest[1]), end: time(rest[2]), limit: number(120) },
    tres: { requested: [{ type: 'gres', name: 'gpu', count: 2 }], allocated: [] },
    steps: [{ time: {} }],
  }));
  return JSON.stringify({ meta: {}, jobs }, null, 2);
}

it('gives the same jobs however the file was saved', async () => {
  const all = [NAMES, ...ROWS];
  const bars = table(all, '|');
  const withTexts = [
    [...NAMES, 'Comment', 'SubmitLine'],
    ...ROWS.map((row) => [...row, '{"a": "b|c"}', 'sbatch --wrap a|b\nc']),
  ];
  const forms = {
    bars,
    closingBars: table(all, '|', '|'),
    twoCharacters: table(all, '|#'),
    tabs: table(all, '\t'),
    bareCommas: table(all, ','),
    spaces: table(only('JobID', 'State', 'Submit', 'Start', 'End', 'NodeList'), ' '),
    excel: `\ufeffsep=;\r\n${table(
      all.map((row) => row.map((cell) => `"${cell.replace(/(\d)T(\d)/, '$1 $2')}"`)),
      ';',
      '\r',
    )}`,
    utf16: Buffer.from(`\ufeff${bars}`, 'utf16le'),
    pasted: `[ada@login ~]$ sacct -P -o JobID,User\n${bars}\n[ada@login ~]$ `,
    withoutSteps: bars.replace(/.*batch.*\n/, ''),
    overlapping:
      bars.replace(`COMPLETED|${at('09:00')}`, `RUNNING|${at('09:00')}`) +
      table(
        all.map((row) => [...row].reverse()),
        '|',
      ),
    delimiterInTexts: table(withTexts, '|').replace('train', '"a|b'),
    elapsedForEnd: table(only('JobID', 'State', 'Submit', 'Start', 'Elapsed'), '|'),
    fixed: fixed(all),
    fixedWithoutDashes: fixed(all).replace(/^---.*\n/m, ''),
    olderJson: asJson(
      (value) => value,
      (word) => word,
    ),
    newerJson: asJson(
      (value) => ({ set: value !== null, infinite: false, number: value ?? 0 }),
      (word) => [word],
    ),
  };
  const me = user({}, forms);
  for (const name of Object.keys(forms)) {
    const json = await me.json(['analyze', '--json', '--log', name]);
    assert.deepEqual(
      [json.cases, json.events, edges(json), json.first],
      [3, 8, EDGES, Date.parse(`${at('09:00')}Z`) / 1000],
      name,
    );
  }
  assert.match(await me.text(['analyze', '--log', 'bars'], { TZ: 'EST5' }), /2026-02-03 09:00 to 2026-02-03 11:05/);
});

it('counts each task of a range that waits', async () => {
  const waiting = (task) =>
    JSON.stringify({
      jobs: [{ job_id: 9, array: { job_id: 9, task }, state: { current: 'PENDING' }, time: { submission: 1 } }],
    });
  const files = {
    list: waiting('1,4-7%2'),
    mask: waiting('0x00F2'),
    bars: `JobID|State|Submit|Start\n9_[1,4-7%2]|PENDING|1|Unknown`,
  };
  const me = user({}, files);
  for (const name of Object.keys(files))
    assert.equal((await me.json(['analyze', '--json', '--log', name])).cases, 5, name);
});

it('says when there is no heading, and takes the columns from a flag', async () => {
  const narrow = only('JobID', 'State', 'Submit', 'Start', 'End');
  const me = user({}, { bars: table(ROWS, '|', '|'), fixed: fixed(narrow).split('\n').slice(2).join('\n') });
  for (const [name, columns] of [
    ['bars', NAMES.join()],
    ['fixed', 'jobid%12,state,submit,start,end'],
  ]) {
    const { status, stderr } = await me.run(['analyze', '--log', name]);
    assert.deepEqual([status, /has no heading .* --columns JobID,/.test(stderr)], [2, true], stderr);
    assert.deepEqual(edges(await me.json(['analyze', '--json', '--log', name, '--columns', columns])), EDGES);
  }
});

it('shows as unknown what the columns do not tell', async () => {
  const usual = [
    ['JobID', 'JobName', 'Partition', 'Account', 'AllocCPUS', 'State', 'ExitCode'],
    ['1234567_1', 'a long job name', 'gpu', 'vision', '8', 'CANCELLED by 1201', '0:0'],
    ['1234567_1.batch', 'batch', '', 'vision', '8', 'CANCELLED', '0:15'],
    ['12345678_123', 'train', 'gpu', 'vision', '8', 'COMPLETED', '0:0'],
    ['12345678_123.0', 'python', '', 'vision', '8', 'COMPLETED', '0:0'],
    ['1234569', 'tune', 'gpu', 'vision', '8', 'CANCELLED by 1201', '0:0'],
  ];
  const me = user({}, { usual: fixed(usual), unsubmitted: table(only('JobID', 'State', 'Start', 'End'), '|') });
  const json = await me.json(['analyze', '--json', '--log', 'usual']);
  assert.deepEqual(edges(json), [
    'PENDING CANCELLED 1 null',
    'PENDING RUNNING 2 null',
    'RUNNING CANCELLED 1 null',
    'RUNNING COMPLETED 1 null',
  ]);
  assert.deepEqual(pick(json, 'cases', 'first', 'last'), [3, null, null]);
  const text = await me.text(['analyze', '--log', 'usual', '-o', 'page.html']);
  assert.match(text, /Time +unknown\n[^]*does not tell when jobs ran.*Save one with: sacct/);
  assert.doesNotMatch(text, /\b0s|1970/);

  const partial = await me.json(['analyze', '--json', '--log', 'unsubmitted']);
  assert.deepEqual([edges(partial), partial.jobs.dependent_share], [EDGES.slice(2), null]);
  assert.match(partial.notes.join(), /no column Submit/);
});

it('filters the jobs, and follows their dependencies', async () => {
  const commands = ['sbatch train.sh', '', 'sbatch -d afterok:7001 score.sh', 'sbatch tune.sh'];
  const me = user({}, { log: table([[...NAMES, 'SubmitLine'], ...ROWS.map((row, i) => [...row, commands[i]])], '|') });
  const analyze = (...flags) => me.json(['analyze', '--json', '--log', 'log', ...flags]);
  assert.deepEqual((await analyze('--case', 'workflow')).tree, { op: 'seq', children: ['train.sh', 'score.sh'] });
  assert.deepEqual(pick((await analyze('--user', 'ada')).jobs, 'count', 'accounts', 'mean_gpus'), [2, 1, 2]);
  assert.equal((await analyze('--since', '2026-02-03T09:15')).cases, 2);
});

it('names the line of what it cannot read, and guesses at none', async () => {
  const bars = table([NAMES, ...ROWS], '|');
  const files = {
    cutLine: [bars.replace(/\|ben.*/, ''), /cutLine:4: it has 2 cells and the heading 13/],
    twoReadings: ['JobID|JobName|User|Comment|State\n1|a|b|c|d|FAILED\n', /twoReadings:2: .*which one cannot be told/],
    endless: [
      `JobID,ReqTRES,State\n1,${Array.from({ length: 20000 }, (_, i) => `a${i}=1`)},FAILED`,
      /endless:2: it has 20002 cells/,
    ],
    state: [bars.replace('OUT_OF_MEMORY', 'DONE'), /state:4: "DONE" is no state/],
    relative: [bars.replace(at('09:30'), 'Ystday 09:30'), /relative:4: "Ystday 09:30" is no time/],
    eventLog: ['case,activity,when\n1,PENDING,5\n', /no column named timestamp/],
    noState: ['JobID|MaxRSS\n1|2K\n', /noState:1: there is no column State/],
    onlySteps: [table([NAMES, ROWS[1]], '|'), /has no jobs; steps do not count/],
    cutJson: [asJson(String, String).slice(0, -9), /begins as JSON, but is cut short/],
    squeueJson: ['{"jobs": [{"job_id": 1}]}', /job 1 of the list: .* not from sacct/],
  };
  for (const [name, [text, said]] of Object.entries(files)) {
    const { status, stderr } = await user({}, { [name]: text }).run(['analyze', '--log', name]);
    assert.deepEqual([status > 0, said.test(stderr)], [true, true], stderr);
  }
  const me = user({}, { bars, fixed: fixed([NAMES, ...ROWS]) });
  assert.match(
    (await me.run(['analyze', '--log', 'bars', '--case', 'workflow'])).stderr,
    /needs the column SubmitLine/,
  );
  assert.match((await me.run(['waits', '--log', 'fixed'])).stderr, /fixed:3: "cpu=8,gre\+" is cut short/);
});
