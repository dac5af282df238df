-- A history of format 3. Never edit it: a new format gets a file of its own, with these same facts.
PRAGMA application_id = 1129075540;
PRAGMA user_version = 3;
CREATE TABLE clusters (id INTEGER PRIMARY KEY, host TEXT NOT NULL UNIQUE, title TEXT NOT NULL);
CREATE TABLE marks (cluster INTEGER NOT NULL, source TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (cluster, source)) WITHOUT ROWID;
CREATE TABLE partitions (id INTEGER PRIMARY KEY, cluster INTEGER NOT NULL, name TEXT NOT NULL, UNIQUE (cluster, name));
CREATE TABLE availability (partition INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, used INTEGER NOT NULL,
  available INTEGER NOT NULL, total INTEGER NOT NULL, most_on_a_node INTEGER NOT NULL, PRIMARY KEY (partition, first)) WITHOUT ROWID;
CREATE TABLE cards (id INTEGER PRIMARY KEY, cluster INTEGER NOT NULL, node TEXT NOT NULL, gpu INTEGER NOT NULL, UNIQUE (cluster, node, gpu));
CREATE TABLE samples (at INTEGER NOT NULL, card INTEGER NOT NULL, job INTEGER NOT NULL, util INTEGER NOT NULL, memory INTEGER,
  PRIMARY KEY (at, card)) WITHOUT ROWID;
CREATE TABLE hours (hour INTEGER NOT NULL, card INTEGER NOT NULL, job INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
  count INTEGER NOT NULL, util_sum INTEGER NOT NULL, memory_peak INTEGER, PRIMARY KEY (hour, card, job)) WITHOUT ROWID;
CREATE TABLE jobs (id INTEGER PRIMARY KEY, cluster INTEGER NOT NULL, job_id TEXT NOT NULL, submit INTEGER NOT NULL, state TEXT NOT NULL,
  open INTEGER NOT NULL, recorded INTEGER NOT NULL, number TEXT NOT NULL, name TEXT NOT NULL, user TEXT NOT NULL, unix_group TEXT NOT NULL,
  account TEXT NOT NULL, partition TEXT NOT NULL, command TEXT NOT NULL, after TEXT NOT NULL, cpus INTEGER, memory INTEGER, gpus INTEGER,
  started INTEGER, ended INTEGER, time_limit INTEGER, gpu_type TEXT NOT NULL DEFAULT '', deferred INTEGER NOT NULL DEFAULT 0,
  UNIQUE (cluster, job_id, submit));
CREATE INDEX open_jobs ON jobs (cluster) WHERE open;
CREATE INDEX gpu_jobs ON jobs (cluster, ended) WHERE gpus > 0;
CREATE TABLE events (job INTEGER NOT NULL, state TEXT NOT NULL, turn INTEGER NOT NULL, at INTEGER NOT NULL, exact INTEGER NOT NULL,
  PRIMARY KEY (job, state, turn)) WITHOUT ROWID;
CREATE TABLE gpu_types (id INTEGER PRIMARY KEY, cluster INTEGER NOT NULL, name TEXT NOT NULL, partition TEXT NOT NULL,
  site_names TEXT NOT NULL, mig INTEGER NOT NULL, UNIQUE (cluster, name, partition));
CREATE TABLE type_availability (gpu_type INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, used INTEGER NOT NULL,
  available INTEGER NOT NULL, total INTEGER NOT NULL, most_on_a_node INTEGER NOT NULL, PRIMARY KEY (gpu_type, first)) WITHOUT ROWID;
INSERT INTO gpu_types VALUES (1, 1, 'A100', '', 'a100', 0);
INSERT INTO type_availability VALUES (1, 1767225600, 1767229200, 2, 2, 4, 2);
INSERT INTO clusters VALUES (1, 'hpc', 'hpc');
INSERT INTO partitions VALUES (1, 1, '');
INSERT INTO availability VALUES (1, 1767225600, 1767229200, 2, 2, 4, 2);
INSERT INTO cards VALUES (1, 1, 'n1', 0);
INSERT INTO samples VALUES (1767229100, 1, 7, 100, 2048);
INSERT INTO hours VALUES (490896, 1, 7, 1767225700, 1767225900, 3, 150, 1024);
INSERT INTO jobs VALUES (1, 1, '7', 1767225600, 'COMPLETED', 0, 1767229200, '7', 'train', 'bob', 'lab', 'physics', 'gpu',
  '/x/train.sh', '', 4, 4096, 2, 1767225660, 1767229200, NULL, '', 0);
INSERT INTO events VALUES (1, 'PENDING', 0, 1767225600, 1), (1, 'RUNNING', 0, 1767225660, 1), (1, 'COMPLETED', 0, 1767229200, 1);
