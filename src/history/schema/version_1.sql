-- History format 1. docs/history.md explains the tables.

CREATE TABLE clusters (
  id INTEGER PRIMARY KEY,
  host TEXT NOT NULL UNIQUE,
  title TEXT NOT NULL
);

CREATE TABLE marks (
  cluster INTEGER NOT NULL,
  source TEXT NOT NULL,
  at INTEGER NOT NULL,
  PRIMARY KEY (cluster, source)
) WITHOUT ROWID;

CREATE TABLE partitions (
  id INTEGER PRIMARY KEY,
  cluster INTEGER NOT NULL,
  name TEXT NOT NULL,
  UNIQUE (cluster, name)
);

CREATE TABLE availability (
  partition INTEGER NOT NULL,
  first INTEGER NOT NULL,
  last INTEGER NOT NULL,
  used INTEGER NOT NULL,
  available INTEGER NOT NULL,
  total INTEGER NOT NULL,
  most_on_a_node INTEGER NOT NULL,
  PRIMARY KEY (partition, first)
) WITHOUT ROWID;

CREATE TABLE cards (
  id INTEGER PRIMARY KEY,
  cluster INTEGER NOT NULL,
  node TEXT NOT NULL,
  gpu INTEGER NOT NULL,
  UNIQUE (cluster, node, gpu)
);

CREATE TABLE samples (
  at INTEGER NOT NULL,
  card INTEGER NOT NULL,
  job INTEGER NOT NULL,
  util INTEGER NOT NULL,
  memory INTEGER,
  PRIMARY KEY (at, card)
) WITHOUT ROWID;

CREATE TABLE hours (
  hour INTEGER NOT NULL,
  card INTEGER NOT NULL,
  job INTEGER NOT NULL,
  first INTEGER NOT NULL,
  last INTEGER NOT NULL,
  count INTEGER NOT NULL,
  util_sum INTEGER NOT NULL,
  memory_peak INTEGER,
  PRIMARY KEY (hour, card, job)
) WITHOUT ROWID;

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY,
  cluster INTEGER NOT NULL,
  job_id TEXT NOT NULL,
  submit INTEGER NOT NULL,
  state TEXT NOT NULL,
  open INTEGER NOT NULL,
  recorded INTEGER NOT NULL,
  number TEXT NOT NULL,
  name TEXT NOT NULL,
  user TEXT NOT NULL,
  unix_group TEXT NOT NULL,
  account TEXT NOT NULL,
  partition TEXT NOT NULL,
  command TEXT NOT NULL,
  after TEXT NOT NULL,
  cpus INTEGER,
  memory INTEGER,
  gpus INTEGER,
  UNIQUE (cluster, job_id, submit)
);

CREATE INDEX open_jobs ON jobs (cluster) WHERE open;

CREATE TABLE events (
  job INTEGER NOT NULL,
  state TEXT NOT NULL,
  turn INTEGER NOT NULL,
  at INTEGER NOT NULL,
  exact INTEGER NOT NULL,
  PRIMARY KEY (job, state, turn)
) WITHOUT ROWID;
