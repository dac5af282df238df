import { React } from 'uebersicht';
import { Bar, Cards, Note, Some, clock, list } from './parts.jsx';

const Name = ({ job }) => (
  <span className="grow">
    <span className="faint">{job.id}</span> {job.name}
  </span>
);

function Running({ job, since, say, compact }) {
  const elapsed = job.elapsed_s >= 0 ? job.elapsed_s + since : null;
  return (
    <div className="job">
      <div className="row">
        <Name job={job} />
        <span>
          <span className="clock">{elapsed === null ? job.elapsed : clock(elapsed)}</span>
          <span className="faint"> / {job.limit_s === -1 ? say('no limit') : job.limit}</span>
        </span>
      </div>
      {job.limit_s > 0 && (
        <Bar thin used={elapsed} total={job.limit_s} tone={elapsed < job.running_out_s ? 'time' : 'bad'} />
      )}
      <Cards cards={list(job.gpus).slice(0, compact ? 2 : 8)} />
      {job.usage && <Note tone={job.usage.tone} text={job.usage.text} />}
      <Note tone="warn" text={job.warning} />
    </div>
  );
}

const Waiting = ({ job }) => (
  <div className="job" title={job.advice}>
    <div className="row">
      <Name job={job} />
      <span className="faint">{job.counts_text || job.state_text}</span>
    </div>
    <Note tone={job.tone} text={[job.reason_text, job.start_text].filter(Boolean).join(' · ')} />
    <Note text={job.never_starts && job.advice} />
  </div>
);

const Ended = ({ job }) => (
  <div className="job">
    <div className="row">
      <Name job={job} />
      <span className={job.tone}>{job.state_text}</span>
    </div>
    <Note text={job.outcome} />
  </div>
);

/** `since` is how many seconds the clocks have run on since the data was read. */
export function Jobs({ cluster, since, say, compact }) {
  const groups = [
    [say('My jobs'), cluster.my_jobs, compact ? 3 : 5, Running],
    [say('Waiting'), cluster.my_waiting_jobs, compact ? 1 : 3, Waiting],
    [say('Ended in the last day'), cluster.my_ended_jobs, compact ? 1 : 3, Ended],
  ];
  return groups.map(
    ([heading, jobs, most, Row]) =>
      (Row === Running || list(jobs).length > 0) && (
        <div key={heading} className="group">
          <div className="heading faint">{heading}</div>
          <Note text={!list(jobs).length && say('No running jobs')} />
          <Some items={jobs} most={most} say={say}>
            {(job) => <Row key={job.id} job={job} since={since} say={say} compact={compact} />}
          </Some>
        </div>
      ),
  );
}
