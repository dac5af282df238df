import { React } from 'uebersicht';
import { Jobs } from './jobs.jsx';
import { Bar, Cards, Meter, Note, Some, list, memory, span } from './parts.jsx';

const idleBlocked = (partition) => Object.values(partition.gpu_blocked || {}).reduce((sum, count) => sum + count, 0);
const gpuBar = (partition) => ({
  used: partition.gpu_used,
  blocked: idleBlocked(partition),
  total: partition.gpu_total,
  tone: partition.gpu_tone,
});
const cpuBar = (partition) => ({ used: partition.cpu_used, total: partition.cpu_total, tone: partition.cpu_tone });
const memoryBar = (partition) => ({ used: partition.mem_used, total: partition.mem_total, tone: partition.mem_tone });

function useNow() {
  const [now, setNow] = React.useState(Date.now);
  React.useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return Math.floor(now / 1000);
}

function Node({ node, say }) {
  return (
    <div className="node">
      <div className="row">
        <span className="grow">
          <span className={node.tone}>●</span> {node.name} <span className="faint">{node.state}</span>
        </span>
        <span className="faint">
          {node.in_service && node.gpu_total > 0 && say('{}/{} available', node.gpu_available, node.gpu_total)}
        </span>
      </div>
      <Note text={node.reason || (node.usage && node.usage.text)} />
      <Cards cards={node.gpus} />
    </div>
  );
}

function Partition({ partition: p, cluster, say }) {
  const types = list(p.gpu_types);
  return (
    <div className="partition">
      <div className="row">
        <b className="grow">{p.name}</b>
        <span className="faint">{p.queue_text}</span>
      </div>
      <Note text={[p.model, p.mig && 'MIG'].filter(Boolean).join(' · ')} />
      {p.down_nodes === p.nodes && <Note tone="bad" text={say('all nodes down')} />}
      {p.gpu_total > 0 && (
        <Meter label="GPU" {...gpuBar(p)} text={say('{}/{} available', p.gpu_available, p.gpu_total)} />
      )}
      {p.gpu_available_for_text && (
        <div className="row note faint">
          <span className="grow" />
          {p.gpu_available_for_text}
        </div>
      )}
      {!cluster.gpu_only && p.cpu_total > 0 && (
        <Meter thin label="CPU" {...cpuBar(p)} text={`${p.cpu_used}/${p.cpu_total}`} />
      )}
      {p.mem_total > 0 && <Meter thin label={say('Memory')} {...memoryBar(p)} text={memory(p.mem_used, p.mem_total)} />}
      <Note
        text={
          types.length > 1 && types.map((type) => `${type.type || 'GPU'} ${type.available}/${type.total}`).join(' · ')
        }
      />
      <Note tone="warn" text={p.gpu_note} />
      <Note tone="warn" text={p.gpu_limit && p.gpu_limit.text} />
      <div className="row note faint">
        <span className="grow">{p.gpu_total > 0 && say('most on one node: {}', p.gpu_max_free_node)}</span>
        <span>{say('nodes: {} · {} idle · {} down', p.nodes, p.idle_nodes, p.down_nodes)}</span>
      </div>
      <Some items={p.node_list} most={64} say={say}>
        {(node) => <Node key={node.name} node={node} say={say} />}
      </Some>
    </div>
  );
}

function briefFigure(p, say) {
  if (p.down_nodes === p.nodes) return say('all nodes down');
  if (p.gpu_total > 0) return `${p.gpu_available}/${p.gpu_total} · ${say('{} on a node', p.gpu_max_free_node)}`;
  return `CPU ${p.cpu_used}/${p.cpu_total}`;
}

// With many partitions each is one line, which opens on a click.
function BriefPartition(props) {
  const [open, setOpen] = React.useState(false);
  const { partition: p, say } = props;
  return (
    <>
      <button className="brief meter" title={p.gpu_note || p.model} onClick={() => setOpen(!open)}>
        <span className="name">{p.name}</span>
        <Bar thin {...(p.gpu_total > 0 ? gpuBar(p) : cpuBar(p))} />
        <span className="figure">{briefFigure(p, say)}</span>
      </button>
      {(open || props.cluster.show_nodes) && <Partition {...props} />}
    </>
  );
}

function Action({ label, onClick }) {
  const [busy, setBusy] = React.useState(false);
  const press = () => {
    setBusy(true);
    onClick().then(() => setBusy(false));
  };
  return (
    <button className="action" disabled={busy} onClick={press}>
      {label}
    </button>
  );
}

export function Cluster({ cluster, say, compact, act }) {
  const now = useNow();
  const age = Math.max(0, now - cluster.epoch);
  const counted = Number.isFinite(cluster.gpu_available);
  const stale = counted && (cluster.stale || age > cluster.stale_after_s);
  const firstRun = cluster.error_kind === 'config' && !counted;
  const connected = cluster.vpn === 'CONNECTED';
  const Shown = compact ? BriefPartition : Partition;
  return (
    <div className="cluster">
      <div className="row head">
        <span className={`grow ${stale ? 'stale' : ''}`}>
          <b className={`count ${cluster.gpu_available_tone}`}>{counted ? cluster.gpu_available : '?'}</b>
          <span className="faint"> {counted ? say('of {} GPUs free', cluster.gpu_total) : say('GPUs free')}</span>
        </span>
        <b className="title">{cluster.cluster}</b>
      </div>
      {cluster.vpn_configured && <Note tone={cluster.vpn_tone} text={`● VPN ${cluster.vpn_text}`} />}
      {cluster.error && (
        <div className={cluster.error_tone === 'plain' ? 'trouble calm' : 'trouble'}>
          {firstRun && <div className="welcome">{say('One setting, and your cluster shows here.')}</div>}
          <b>{cluster.error}</b>
          <div>{cluster.remedy}</div>
        </div>
      )}
      <Some
        items={[...list(cluster.maintenance).map((item) => item.text), ...list(cluster.warnings)]}
        most={3}
        say={say}
      >
        {(text, index) => <Note key={index} tone="warn" text={text} />}
      </Some>
      <div className={stale ? 'body stale' : 'body'}>
        {compact && <Note text={cluster.gpu_note} />}
        {cluster.partitions.map((partition) => (
          <Shown key={partition.name} partition={partition} cluster={cluster} say={say} />
        ))}
        {counted && !cluster.partitions.length && <Note text={say('No partition to show')} />}
        {counted && cluster.my_jobs && (
          <div className={cluster.my_jobs_stale && !stale ? 'stale' : ''}>
            <Jobs cluster={cluster} since={stale ? 0 : age} say={say} compact={compact} />
          </div>
        )}
      </div>
      <div className="row foot">
        <span className={`grow note ${stale ? 'warn' : 'faint'}`}>
          {counted && (stale ? say('Data is {} old', span(age)) : say('Updated {}', cluster.time))}
        </span>
        {/^http:\/\//.test(cluster.dashboard_url) && (
          <a className="action" href={cluster.dashboard_url}>
            {say('Dashboard')}
          </a>
        )}
        {cluster.vpn_connectable && !connected && (
          <Action label={say('Connect VPN')} onClick={() => act('--connect')} />
        )}
        {cluster.needs_sign_in && <Action label={say('Sign in')} onClick={() => act('login --window')} />}
        <Action label={say('Refresh')} onClick={() => act('--refresh')} />
      </div>
    </div>
  );
}
