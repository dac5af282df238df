// The names and types that the shell script's front ends rely on.
import assert from 'node:assert/strict';

const kinds = {
  int: Number.isInteger,
  text: (value) => typeof value === 'string',
  flag: (value) => typeof value === 'boolean',
  list: Array.isArray,
  measured: (value) => value === null || Number.isInteger(value),
};

function check(object, fields) {
  for (const [kind, names] of Object.entries(fields)) {
    for (const name of names.split(' '))
      assert.ok(kinds[kind](object[name]), `${name} is ${JSON.stringify(object[name])}`);
  }
}

export function assertKept(document) {
  const use = 'cpu_used cpu_total gpu_used gpu_total mem_used mem_total';
  const cards = (holder) =>
    holder.gpus.forEach((card) => check(card, { int: 'index', text: 'name', measured: 'mem_used mem_total util' }));
  check(document, {
    int: 'epoch gpu_used gpu_total',
    text: 'time lang cluster vpn error',
    flag: 'show_nodes gpu_only',
    list: 'partitions my_jobs',
  });
  assert.match(document.time, /^\d\d:\d\d:\d\d$/);
  for (const partition of document.partitions) {
    check(partition, {
      int: `nodes idle_nodes down_nodes gpu_max_free_node running pending mine ${use}`,
      text: 'name model',
      flag: 'mig',
    });
    const blocked = Object.values(partition.gpu_blocked).reduce((a, b) => a + b, 0);
    assert.equal(partition.gpu_used + partition.gpu_available + blocked, partition.gpu_total);
    assert.equal('node_list' in partition, document.show_nodes);
    for (const node of partition.node_list ?? []) {
      check(node, { int: use, text: 'name state', list: 'gpus' });
      cards(node);
    }
  }
  for (const job of document.my_jobs) {
    check(job, { int: 'elapsed_s limit_s', text: 'id name partition elapsed limit nodes gres', list: 'gpus' });
    assert.equal(new Set(job.gpus.map((card) => card.index)).size, job.gpus.length);
    cards(job);
  }
}
