-- History format 2: what a forecast of waits needs of a job, in the job's own row.

-- Both repeat its events. `started` is NULL for a job that has not run, and `ended` for an open one.
ALTER TABLE jobs ADD COLUMN started INTEGER;
ALTER TABLE jobs ADD COLUMN ended INTEGER;
-- In seconds.
ALTER TABLE jobs ADD COLUMN time_limit INTEGER;
-- The type that it asked for, in the site's words.
ALTER TABLE jobs ADD COLUMN gpu_type TEXT NOT NULL DEFAULT '';
-- It waited for a job, a time, a person or a reservation.
ALTER TABLE jobs ADD COLUMN deferred INTEGER NOT NULL DEFAULT 0;

UPDATE jobs SET
  started = (SELECT at FROM events WHERE job = jobs.id AND state = 'RUNNING' AND turn = 0),
  ended = CASE WHEN NOT open THEN (SELECT max(at) FROM events WHERE job = jobs.id) END,
  deferred = after != '';

CREATE INDEX gpu_jobs ON jobs (cluster, ended) WHERE gpus > 0;
