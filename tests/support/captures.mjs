// The captures of PBS and LSF, and what their expected.json says of a document.
import assert from 'node:assert/strict';
import { named, read, root } from './cli.mjs';

export const otherCaptures = `${root}/tests/captures-pbs-lsf`;

// The first is only a note, and the others are on the capture's own clock.
const NOT_COMPARED = ['reason_like', 'start_estimate', 'end'];

function checkFields(actual, expected, where) {
  assert.ok(actual, `${where} is missing`);
  for (const [name, value] of Object.entries(expected)) {
    if (!NOT_COMPARED.includes(name)) assert.deepEqual(actual[name], value, `${where}: ${name}`);
  }
}

export function checkAgainstCapture(document, capture) {
  const expected = JSON.parse(read(`${otherCaptures}/${capture}/expected.json`));
  const { gpu_used, gpu_total, gpu_available } = expected;
  checkFields(document, { error: '', warnings: [], gpu_used, gpu_total, gpu_available }, capture);
  assert.deepEqual(
    document.partitions.map((partition) => partition.name).sort(),
    Object.keys(expected.partitions).sort(),
  );
  for (const [name, fields] of Object.entries(expected.partitions)) {
    checkFields(named(document.partitions, name), fields, `${capture} ${name}`);
  }
  for (const list of ['my_jobs', 'my_waiting_jobs', 'my_ended_jobs']) {
    const jobs = expected[list] ?? [];
    assert.equal(document[list].length, jobs.length, `${capture} ${list}`);
    for (const job of jobs) {
      checkFields(
        document[list].find((one) => one.id === job.id),
        job,
        `${capture} job ${job.id}`,
      );
    }
  }
  for (const type of expected.types ?? []) {
    checkFields(
      document.gpu_types.find((one) => one.type === type.type),
      type,
      `${capture} ${type.type}`,
    );
  }
}
