import { React } from 'uebersicht';

export const list = (value) => (Array.isArray(value) ? value : []);
export const known = Number.isFinite;
const two = (number) => String(number).padStart(2, '0');

export function clock(seconds) {
  const [d, h, m, s] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  if (d) return `${d}-${two(h)}:${two(m)}:${two(s)}`;
  return h ? `${h}:${two(m)}:${two(s)}` : `${m}:${two(s)}`;
}

export function span(seconds) {
  const [size, unit] = [
    [86400, 'd'],
    [3600, 'h'],
    [60, 'm'],
  ].find(([least]) => seconds >= least) || [1, 's'];
  return `${Math.floor(seconds / size)}${unit}`;
}

const tenths = (number) => Math.round(number * 10) / 10;
const gigabytes = (mebibytes) => (known(mebibytes) ? tenths(mebibytes / 1024) : '?');
export const memory = (mebibytes) =>
  mebibytes >= 1048576 ? `${tenths(mebibytes / 1048576)} TB` : `${Math.round(mebibytes / 1024)} GB`;

/** The filled part is what the figure beside it counts. */
export function Bar({ part, total, thin, tone }) {
  const kind = `bar ${thin ? 'thin' : ''}`;
  if (!known(part) || !known(total)) return <div className={`${kind} unknown`} />;
  return (
    <div className={`${kind} ${tone}`}>
      {part > 0 && <i style={{ width: `${Math.min(100, (100 * part) / total)}%` }} />}
    </div>
  );
}

export function Meter({ label, text, ...bar }) {
  return (
    <div className="meter">
      <span className="faint label">{label}</span>
      <Bar thin {...bar} />
      <span className={`figure ${bar.tone === 'warn' && bar.alarms ? 'warn' : ''}`}>{text}</span>
    </div>
  );
}

export const Cards = ({ cards }) =>
  list(cards).map((card) => (
    <Meter
      key={card.index}
      alarms
      label={`GPU${card.index}`}
      part={card.mem_used}
      total={card.mem_total}
      tone={card.tone}
      text={`${gigabytes(card.mem_used)}/${gigabytes(card.mem_total)} GB · ${known(card.util) ? card.util : '?'}%`}
    />
  ));

export const Note = ({ text, tone = 'faint' }) => (text ? <div className={`note ${tone}`}>{text}</div> : null);

export const Notes = ({ notes }) =>
  list(notes).map((note, index) => <Note key={index} text={note.text} tone={note.tone} />);

/** A name that is cut in the middle where it has no room, since its end often tells it from its like. */
export function Name({ text, className = '' }) {
  const characters = Array.from(String(text));
  const split = characters.length > 14 ? characters.length - 7 : characters.length;
  return (
    <span className={`name ${className}`} title={text}>
      <span className="start">{characters.slice(0, split).join('')}</span>
      <span>{characters.slice(split).join('')}</span>
    </span>
  );
}

/** A row that opens on a click. `more` gives what it then shows, which a `flat` one does not indent. */
export function Opening({ className = '', flat, more, children }) {
  const [open, setOpen] = React.useState(false);
  return (
    <>
      <button className={`opening ${className}`} aria-expanded={open} onClick={() => setOpen(!open)}>
        {children}
      </button>
      {open && <div className={flat ? '' : 'details'}>{more()}</div>}
    </>
  );
}

/** A line that stands for a list. */
export const More = ({ text, tone = 'faint', more }) => (
  <Opening flat className={`more note ${tone}`} more={more}>
    {text}
  </Opening>
);
