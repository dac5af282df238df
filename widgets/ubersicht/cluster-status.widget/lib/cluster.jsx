import { React } from 'uebersicht';
import { Kinds, Nodes, Partitions } from './gpus.jsx';
import { Jobs } from './jobs.jsx';
import { More, Note, Notes, list, span } from './parts.jsx';

const MOST_NOTICES = 3;

function useNow() {
  const [now, setNow] = React.useState(Date.now);
  React.useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return Math.floor(now / 1000);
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

function Head({ cluster, stale, say }) {
  const count = cluster.headcount;
  return (
    <div className="row head">
      <span className={`grow ${stale ? 'stale' : ''}`}>
        <b className={`count ${count && count.available > 0 ? 'good' : 'faint'}`}>{count ? count.available : '?'}</b>
        <span className="faint"> {count ? say('of {} available', count.total_text) : say('GPUs available')}</span>
      </span>
      <b className="title">{cluster.cluster}</b>
    </div>
  );
}

function Trouble({ cluster, say }) {
  const firstRun = cluster.error_kind === 'config' && !cluster.headcount;
  return (
    <div className={cluster.error_tone === 'plain' ? 'trouble calm' : 'trouble'}>
      {firstRun && <div className="welcome">{say('One setting, and your cluster shows here.')}</div>}
      <b>{cluster.error}</b>
      <div>{cluster.remedy}</div>
    </div>
  );
}

function Notices({ cluster, say }) {
  const notes = [...list(cluster.warnings).map((text) => ({ text, tone: 'warn' })), ...list(cluster.maintenance)];
  const rest = notes.slice(MOST_NOTICES);
  if (notes.length === 0) return null;
  return (
    <div className="group">
      <Notes notes={notes.slice(0, MOST_NOTICES)} />
      {rest.length > 0 && <More text={say('and {} more', rest.length)} more={() => <Notes notes={rest} />} />}
    </div>
  );
}

function Body({ cluster, since, say }) {
  return (
    <>
      {cluster.job_rows && (
        <div className={`group ${cluster.my_jobs_stale ? 'stale' : ''}`}>
          <Jobs jobs={cluster.job_rows} since={since} say={say} />
        </div>
      )}
      {list(cluster.gpu_kinds).length > 0 && (
        <div className="group">
          <Kinds cluster={cluster} say={say} />
        </div>
      )}
      <div className="group">
        <Note text={cluster.partitions.length === 0 && say('No partition to show')} />
        <Partitions cluster={cluster} say={say} />
        <Nodes cluster={cluster} say={say} />
      </div>
    </>
  );
}

function Foot({ cluster, stale, age, say, act }) {
  const time = stale ? say('Data is {} old', span(age)) : say('Updated {}', cluster.time);
  // Where the VPN is the trouble, the error has said so.
  const showsVpn = cluster.vpn_configured && cluster.error_kind !== 'vpn';
  return (
    <div className="row foot">
      <span className="grow note">
        <span className={stale ? 'warn' : 'faint'}>{cluster.headcount && time}</span>
        {showsVpn && <span className={`vpn ${cluster.vpn_tone}`}>VPN {cluster.vpn_text}</span>}
      </span>
      {/^http:\/\//.test(cluster.dashboard_url) && (
        <a className="action" href={cluster.dashboard_url}>
          {say('Dashboard')}
        </a>
      )}
      {cluster.vpn_connectable && cluster.vpn !== 'CONNECTED' && (
        <Action label={say('Connect VPN')} onClick={() => act('--connect')} />
      )}
      {cluster.needs_sign_in && <Action label={say('Sign in')} onClick={() => act('login --window')} />}
      <Action label={say('Refresh')} onClick={() => act('--refresh')} />
    </div>
  );
}

export function Cluster({ cluster, say, act }) {
  const age = Math.max(0, useNow() - cluster.epoch);
  const stale = Boolean(cluster.headcount) && (cluster.stale || age > cluster.stale_after_s);
  return (
    <div className="cluster">
      <Head cluster={cluster} stale={stale} say={say} />
      {cluster.error && <Trouble cluster={cluster} say={say} />}
      <div className={stale ? 'body stale' : 'body'}>
        {cluster.headcount && <Body cluster={cluster} since={stale ? 0 : age} say={say} />}
      </div>
      <Notices cluster={cluster} say={say} />
      <Foot cluster={cluster} stale={stale} age={age} say={say} act={act} />
    </div>
  );
}
