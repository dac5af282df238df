import assert from 'node:assert/strict';
import { it } from 'node:test';
import { folder, launch, node, pick, read, succeed, user } from '../support/cli.mjs';
import { csv, detail, now, traces } from '../support/past.mjs';

const xpath = async (input, path) => (await succeed(launch(['xmllint', '--xpath', path, '-'], { input }))).trim();
const rows = [
  ['1', 'a', 0],
  ['1', 'b', 10],
  ['2', 'a', 1],
  ['2', 'c', 3],
  ['3', 'b', 33],
  ['3', 'a', 3],
];
const log = (head, row, end = '\n') =>
  [head, ...rows.map(([id, activity, minute]) => row(id, activity, String(minute).padStart(2, '0')))].join(end) + end;

const spellings = {
  plain: log('case,activity,timestamp', (id, a, m) => `${id},${a},2026-03-14T13:${m}:00Z`),
  PM4Py: log(
    ',concept:name,time:timestamp,case:concept:name',
    (id, a, m) => `0,${a},2026-03-14 14:${m}:00.000000+01:00,${id}`,
  ),
  'German Excel': log(
    '\ufeffCase ID;Activity;Timestamp',
    (id, a, m) => `${id};"${a}";14.03.2026 13:${m}`,
    '\r\n;;\r\n',
  ),
  'US Excel': log('Case\tActivity\tTimestamp', (id, a, m) => `${id}\t${a}\t3/14/26 1:${m} PM`),
  'a title above the header': log(
    'Exported log, March\n\ncase;activity;timestamp',
    (id, a, m) => `${id};${a};14 Mar 2026 13:${m}`,
  ),
  'UTF-16': Buffer.from(
    log('\ufeffcase,activity,timestamp', (id, a, m) => `${id},${a},${Date.UTC(2026, 2, 14, 13, m) / 1000}`),
    'utf16le',
  ),
};
for (const [name, text] of Object.entries(spellings)) {
  it(`mines a log saved as ${name}`, async () => {
    const result = await user({}, { log: text }).json(['analyze', '--json', '--log', 'log']);
    assert.deepEqual(result.tree, { op: 'seq', children: ['a', { op: 'xor', children: ['b', 'c'] }] });
    assert.deepEqual(result.edges.map(Object.values), [
      ['a', 'b', 2, 1200, 1800],
      ['a', 'c', 1, 120, 120],
    ]);
    assert.deepEqual(pick(result, 'fitness', 'first'), [1, Date.UTC(2026, 2, 14, 13) / 1000]);
  });
}

it('names the line of what is wrong or ambiguous', async () => {
  const head = 'case,activity,timestamp\n\n';
  const cases = [
    [`${head}1,a,3/4/2026`, /line 3: .*--dates dmy/],
    [`${head}1,a,13/4/2026\n1,b,4/13/2026`, /line 4: .*another order/],
    [`${head}1,a,2026-02-30`, /line 3: "2026-02-30" is not a date/],
    [`${head}1,,2026-02-03`, /line 3: the activity is missing/],
    [`${head}1,"a,2026-02-03`, /line 3: a quote/],
    ['case,activity\n1,a', /line 1: .*timestamp/],
  ];
  for (const [text, said] of cases) {
    const result = await user({}, { log: text }).run(['analyze', '--log', 'log']);
    assert.equal(result.status, 2);
    assert.match(result.stderr, said);
  }
  const chosen = await user({}, { log: cases[0][0] }).json(['analyze', '--json', '--log', 'log', '--dates', 'dmy']);
  assert.equal(chosen.first, Date.UTC(2026, 3, 3) / 1000);
});

it("asks whether numbers are a spreadsheet's dates, and notes names that look alike", async () => {
  // In a spreadsheet, 46023 is 2026-01-01.
  const me = user(
    {},
    { log: 'case,activity,time\n1,Train,46023.5\n1,train.,46024\n', counts: 'case,activity,time\n1,a,46023\n2,a,5\n' },
  );
  const analyze = ['analyze', '--json', '--log'];
  assert.match((await me.run([...analyze, 'log'])).stderr, /line 2: 46023.5 .*--dates days/);
  const days = await me.json([...analyze, 'log', '--dates', 'days']);
  assert.deepEqual(pick(days, 'first', 'last'), [Date.UTC(2026, 0, 1, 12) / 1000, Date.UTC(2026, 0, 2) / 1000]);
  assert.match(days.notes[0], /"Train" and "train."/);
  assert.equal((await me.json([...analyze, 'log', '--dates', 'seconds'])).last, 46024);
  assert.equal((await me.json([...analyze, 'counts'])).first, 5);
});

it('writes the net as PNML, DOT and SVG, with names as text', async () => {
  const me = user({}, { log: spellings.plain.replaceAll(',c,', ',"<c> & ""d""",') });
  await me.text(['analyze', '--log', 'log', '--pnml', 'pnml', '--dot', 'dot', '--svg', 'svg']);
  assert.equal(
    await xpath(read(`${me.home}/pnml`), 'concat(count(//page/place), count(//arc), //transition[3]/name/text)'),
    '36<c> & "d"',
  );
  assert.equal(await xpath(read(`${me.home}/svg`), 'string((//*[local-name()="text"])[last()])'), '<c> & "d" (1)');
});

it('exports CSV, XES and OCEL, with filters and pseudonyms, and formulas as text', async () => {
  const name = '=SUM(1,"<x>")';
  const jobdetail =
    detail({ id: 7, name, submit: now() - 90, more: 'TRES=cpu=4' }) +
    detail({ id: 8, user: 'eve', submit: now() - 60, more: 'Dependency=afterok:7(unfulfilled)' });
  const me = user({ MOCK_DIR: folder({ scontrol: node('n1'), jobdetail }) });
  await me.text(['record', '--once']);
  assert.deepEqual(traces(await me.text(['export', '--case', 'workflow'])), { 7: [`'${name}`, 'j'] });
  assert.deepEqual(traces(await me.text(['export', '--case', 'account', '--user', 'eve'])), { 'physics/lab': ['j'] });
  for (const filter of ['--account=x', '--partition=x', '--until=1h'])
    assert.deepEqual(csv(await me.text(['export', filter])), []);
  await me.text(['export', '--case', 'workflow', '-o', 'log.csv']);
  assert.deepEqual((await me.json(['analyze', '--json', '--log', 'log.csv'])).tree.children, [name, 'j']);

  const xes = await me.text(['export', '--format', 'xes']);
  assert.equal(
    await xpath(xes, 'concat(count(/*/*[local-name()="trace"]/*[local-name()="event"]), //*[@key="command"]/@value)'),
    `4${name}`,
  );
  const ocel = await me.json(['export', '--format', 'ocel']);
  const types = new Map(ocel.objects.map((object) => [object.id, object.type]));
  assert.deepEqual(
    ocel.eventTypes.map((type) => type.name),
    ['PENDING', 'RUNNING'],
  );
  const { attributes } = ocel.objects.find((object) => object.id === 'job:7');
  assert.deepEqual(
    ['cpus', 'job_id'].map((wanted) => attributes.find((attribute) => attribute.name === wanted).value),
    [4, '7'],
  );
  for (const event of ocel.events)
    assert.deepEqual(
      event.relationships.map((link) => types.get(link.objectId)).sort(),
      ocel.objectTypes.map((type) => type.name).sort(),
    );
  for (const format of ['csv', 'xes', 'ocel'])
    assert.doesNotMatch(
      await me.text(['export', '--pseudonyms', '--format', format]),
      /bob|\beve\b|physics|\blab\b|SUM/,
    );
});
