import { React } from 'uebersicht';

export const list = (value) => (Array.isArray(value) ? value : []);
const known = Number.isFinite;
const two = (number) => String(number).padStart(2, '0');

export function clock(seconds) {
  const [d, h, m, s] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return `${d ? `${d}-${two(h)}:${two(m)}` : h ? `${h}:${two(m)}` : m}:${two(s)}`;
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
export const memory = (used, total) =>
  total >= 1048576
    ? `${tenths(used / 1048576)}/${tenths(total / 1048576)} TB`
    : `${Math.round(used / 1024)}/${Math.round(total / 1024)} GB`;

export function Bar({ used, blocked = 0, total, thin, tone }) {
  if (!known(used) || !(total > 0)) return <div className={`bar unknown ${thin ? 'thin' : ''}`} />;
  const width = (part) => ({ width: `${Math.min(100, (100 * part) / total)}%` });
  return (
    <div className={`bar ${thin ? 'thin' : ''} ${tone}`}>
      <i style={width(used)} />
      <i className="blocked" style={width(blocked)} />
    </div>
  );
}

export function Meter({ label, text, ...bar }) {
  return (
    <div className="meter">
      <span className="faint label">{label}</span>
      <Bar {...bar} />
      <span className="figure">{text}</span>
    </div>
  );
}

export const Cards = ({ cards }) =>
  list(cards).map((card) => (
    <Meter
      key={card.index}
      thin
      label={`GPU${card.index}`}
      used={card.mem_used}
      total={card.mem_total}
      tone={card.mem_tone}
      text={`${gigabytes(card.mem_used)}/${gigabytes(card.mem_total)} GB · ${known(card.util) ? card.util : '?'}%`}
    />
  ));

export const Note = ({ text, tone = 'faint' }) => (text ? <div className={`note ${tone}`}>{text}</div> : null);

/** The first `most` items, and a line that counts the rest. */
export function Some({ items, most, say, children }) {
  const rest = list(items).length - most;
  return (
    <>
      {list(items).slice(0, most).map(children)}
      <Note text={rest > 0 && say('and {} more', rest)} />
    </>
  );
}
