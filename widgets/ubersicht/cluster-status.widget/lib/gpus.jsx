// The three tables of cards: by kind, by partition and by node.
import { React } from 'uebersicht';
import { Bar, Cards, Meter, More, Name, Note, Notes, Opening, known, list, memory } from './parts.jsx';

const MOST_INLINE_PARTITIONS = 3;
const MOST_NODES = 500;

/** Each row has `name`, `available`, `total`, `tone`, `onOneNode`, `stay`, `waiting`, `note` and `more`. */
function Table({ title, rows, say }) {
  const hasStays = rows.some((row) => row.stay);
  const hasWaiting = rows.some((row) => known(row.waiting));
  const figures = (onOneNode, stay, waiting) => (
    <>
      <span className="column">{onOneNode}</span>
      {hasStays && <span className="column">{stay}</span>}
      {hasWaiting && <span className="column last">{waiting}</span>}
    </>
  );
  return (
    <>
      <div className="row heading faint">
        <span className="name">{title}</span>
        <span className="grow right">{say('available')}</span>
        {figures(say('one node'), say('for up to'), say('waiting'))}
      </div>
      {rows.map((row) => (
        <Opening key={row.name} className={`kind ${row.available > 0 ? '' : 'none'}`} more={row.more}>
          <span className="row">
            <Name text={row.name} />
            <Bar part={row.available} total={row.total} tone={row.tone} />
            <span className="share">
              <b>{row.available}</b>
              <span className="faint">/{row.total}</span>
            </span>
            {figures(row.onOneNode || '', row.stay, row.waiting)}
          </span>
          {row.note && <span className="note faint under">{row.note}</span>}
        </Opening>
      ))}
    </>
  );
}

export function Kinds({ cluster, say }) {
  const details = (kind) => (
    <>
      {list(kind.partitions).map((share) => (
        <Meter
          key={share.name}
          label={share.name}
          part={share.available}
          total={share.total}
          tone={share.tone}
          text={[share.text, `${share.available}/${share.total}`].filter(Boolean).join(' · ')}
        />
      ))}
      <Notes notes={kind.details} />
    </>
  );
  const rows = list(cluster.gpu_kinds).map((kind) => ({
    ...kind,
    name: kind.label,
    onOneNode: kind.max_free_node,
    stay: kind.stay_text,
    note: kind.text,
    more: () => details(kind),
  }));
  return (
    <>
      <Table title="GPU" rows={rows} say={say} />
      <Note text={cluster.gpu_blocked_text} />
    </>
  );
}

function partitionRow(p, cluster, say) {
  const freeCpus = p.cpu_total - p.cpu_used;
  const hasGpus = p.gpu_total > 0 || p.cpu_total === 0;
  const more = () => (
    <>
      {!cluster.gpu_only && hasGpus && (
        <Meter
          label="CPU"
          part={freeCpus}
          total={p.cpu_total}
          tone="faint"
          text={say('{} of {} free', freeCpus, p.cpu_total)}
        />
      )}
      {p.mem_allocatable > 0 && (
        <Meter
          label={say('Memory')}
          part={p.mem_unallocated}
          total={p.mem_allocatable}
          tone="faint"
          text={say('{} of {} free', memory(p.mem_unallocated), memory(p.mem_allocatable))}
        />
      )}
      <Notes notes={p.details} />
    </>
  );
  if (!hasGpus)
    return { name: p.name, available: freeCpus, total: p.cpu_total, tone: p.cpu_tone, note: say('CPUs'), more };
  return {
    name: p.name,
    available: p.gpu_available,
    total: p.gpu_total,
    tone: p.gpu_available_tone,
    onOneNode: p.gpu_max_free_node,
    stay: p.stay_text,
    note: p.text,
    more,
  };
}

export function Partitions({ cluster, say }) {
  const table = (partitions) =>
    partitions.length > 0 && (
      <Table title={say('Partition')} rows={partitions.map((p) => partitionRow(p, cluster, say))} say={say} />
    );
  const closed = cluster.partitions.filter((p) => !p.usable);
  const all = () => (
    <>
      {table(cluster.partitions.filter((p) => p.usable))}
      {closed.length > 0 && (
        <More text={say('Closed to you: {}', closed.map((p) => p.name).join(', '))} more={() => table(closed)} />
      )}
    </>
  );
  if (cluster.partitions.length <= MOST_INLINE_PARTITIONS || list(cluster.gpu_kinds).length === 0) return all();
  return <More text={say('Partitions ({})', cluster.partitions.length)} more={all} />;
}

function freeOn(node, say) {
  const cpus = known(node.cpu_unallocated) ? node.cpu_unallocated : '?';
  return known(node.mem_unallocated)
    ? say('Free: {} CPUs, {}', cpus, memory(node.mem_unallocated))
    : say('Free: {} CPUs', cpus);
}

function NodeRow({ node, say }) {
  const more = () => (
    <>
      <Cards cards={node.gpus} />
      <Note text={node.reason || freeOn(node, say)} />
      {node.usage && <Note text={node.usage.text} tone={node.usage.tone} />}
    </>
  );
  return (
    <Opening className="node row" more={more}>
      <span className={`mark ${node.tone}`}>●</span>
      <Name text={node.name} />
      <span className="grow faint">{node.gpu_text}</span>
      <span className="faint">{node.state}</span>
      <span className="share">
        {node.in_service && node.gpu_total > 0 && `${node.gpu_available}/${node.gpu_total}`}
      </span>
    </Opening>
  );
}

/** Each once, as the partition that offers most of it has it. */
export function Nodes({ cluster, say }) {
  const byName = new Map();
  for (const node of cluster.partitions.flatMap((partition) => list(partition.node_list))) {
    if (!byName.has(node.name) || node.gpu_available > byName.get(node.name).gpu_available) byName.set(node.name, node);
  }
  const nodes = Array.from(byName.values()).sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  const more = () => (
    <>
      {nodes.slice(0, MOST_NODES).map((node) => (
        <NodeRow key={node.name} node={node} say={say} />
      ))}
      <Note text={nodes.length > MOST_NODES && say('and {} more', nodes.length - MOST_NODES)} />
    </>
  );
  return nodes.length > 0 && <More text={say('Nodes ({})', nodes.length)} more={more} />;
}
