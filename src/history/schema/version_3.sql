-- History format 3: availability by type of GPU.

-- `partition` is empty for the whole cluster. `site_names` are separated by commas.
CREATE TABLE gpu_types (
  id INTEGER PRIMARY KEY,
  cluster INTEGER NOT NULL,
  name TEXT NOT NULL,
  partition TEXT NOT NULL,
  site_names TEXT NOT NULL,
  mig INTEGER NOT NULL,
  UNIQUE (cluster, name, partition)
);

CREATE TABLE type_availability (
  gpu_type INTEGER NOT NULL,
  first INTEGER NOT NULL,
  last INTEGER NOT NULL,
  used INTEGER NOT NULL,
  available INTEGER NOT NULL,
  total INTEGER NOT NULL,
  most_on_a_node INTEGER NOT NULL,
  PRIMARY KEY (gpu_type, first)
) WITHOUT ROWID;
