import { React } from 'uebersicht';
import { Cards, More, Name, Note, Notes, Opening, clock, known, list } from './parts.jsx';

function Clock({ running, since, say }) {
  const elapsed = <span className="clock">{known(running.elapsed_s) ? clock(running.elapsed_s + since) : '?'}</span>;
  return (
    <span className="time">
      {elapsed}
      {running.limit_s > 0 && <span className="faint"> {say('of {}', running.limit_text)}</span>}
    </span>
  );
}

function JobRow({ row, isMember, ...common }) {
  const { running } = row;
  const more = () => (
    <>
      {!isMember && <Note text={common.say('Job {}', row.id)} />}
      {list(row.members).map((member) => (
        <JobRow key={member.id} row={member} isMember {...common} />
      ))}
      <Cards cards={running && running.gpus} />
      <Notes notes={row.details} />
    </>
  );
  return (
    <Opening className="job" more={more}>
      <span className={`mark ${row.mark_tone}`}>{row.mark}</span>
      <Name text={isMember ? row.id : row.name} />
      <span className="state">
        {running && running.gpus_text && <span className="held">{running.gpus_text}</span>}
        {running && <Clock running={running} {...common} />}
        {row.text && <span className={running && row.tone === 'plain' ? 'faint' : row.tone}>{row.text}</span>}
      </span>
    </Opening>
  );
}

/** `since` is how many seconds the clocks have run on since the data was read. */
export function Jobs({ jobs, ...common }) {
  const rows = (some) => some.map((row) => <JobRow key={row.id} row={row} {...common} />);
  const all = list(jobs.rows);
  const rest = () => (
    <>
      {rows(all.slice(jobs.shown))}
      <Note text={jobs.beyond_text} />
    </>
  );
  if (all.length === 0) return <Note text={common.say('No jobs of yours in the last day')} />;
  const longestName = Math.max(...all.slice(0, jobs.shown).map((row) => row.name.length));
  return (
    <div style={{ '--name-width': `${Math.max(80, Math.min(150, 7.5 * longestName))}px` }}>
      <div className="heading faint">{common.say('My jobs')}</div>
      {rows(all.slice(0, jobs.shown))}
      {jobs.more_text && <More text={jobs.more_text} tone={jobs.more_tone} more={rest} />}
    </div>
  );
}
