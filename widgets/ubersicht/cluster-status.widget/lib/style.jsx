// For WebKit as old as Übersicht supports: no grid, no gap.
export const style = `
  top: 0;
  left: 0;
  right: 0;
  --ink: #1d1d1f; --faint: #5f6068; --glass: rgba(250, 250, 253, 0.8); --track: rgba(0, 0, 0, 0.09);
  --good: #188a42; --warn: #a86a00; --bad: #d42a35; --good-bar: #2fb45a; --warn-bar: #f0a810;
  @media (prefers-color-scheme: dark) {
    --ink: #f2f2f7; --faint: #a6a8b3; --glass: rgba(24, 26, 34, 0.82); --track: rgba(255, 255, 255, 0.12);
    --good: #4ade80; --warn: #facc15; --bad: #ff7b72; --good-bar: #4ade80; --warn-bar: #facc15;
  }

  .card {
    position: absolute; box-sizing: border-box; width: 404px; padding: 14px 16px 12px; overflow-y: auto;
    border: 1px solid var(--track); border-radius: 16px; background: var(--glass); box-shadow: 0 10px 36px rgba(0, 0, 0, 0.22);
    -webkit-backdrop-filter: blur(28px) saturate(1.5); backdrop-filter: blur(28px) saturate(1.5);
    color: var(--ink); font: 12px/1.4 -apple-system, Inter, 'PingFang SC', sans-serif; font-variant-numeric: tabular-nums;
    cursor: default; user-select: none; overflow-wrap: anywhere;
  }
  .faint { color: var(--faint); }
  .good { color: var(--good); }
  .warn { color: var(--warn); }
  .bad { color: var(--bad); }
  .stale { opacity: 0.45; }
  b { font-weight: 600; }

  button, a { padding: 0; border: 0; background: none; color: inherit; font: inherit; text-decoration: none; cursor: pointer; }

  .row, .meter { display: flex; align-items: baseline; white-space: nowrap; }
  .grow { flex: 1; min-width: 0; }
  .grow, .title, .label, .name .start, .more { overflow: hidden; text-overflow: ellipsis; }
  .right { text-align: right; }
  .note { font-size: 11px; }
  .count { margin-right: 3px; font-size: 32px; line-height: 1.1; letter-spacing: -1px; }
  .title { max-width: 45%; margin-left: 8px; font-size: 13px; }
  .cluster + .cluster, .group { margin-top: 9px; padding-top: 8px; border-top: 1px solid var(--track); }
  .heading { margin-bottom: 2px; font-size: 10px; }
  .foot { margin-top: 9px; align-items: center; }
  .vpn { margin-left: 8px; }

  .opening { display: block; box-sizing: content-box; width: 100%; margin: 0 -6px; padding: 2px 6px; border-radius: 6px; text-align: left; }
  .opening:hover, .opening[aria-expanded='true']:not(.more) { background: var(--track); }
  .details { margin: 3px 0 6px 3px; padding-left: 9px; border-left: 2px solid var(--track); }
  .more { white-space: nowrap; }
  .more::before { content: '▸'; display: inline-block; width: 14px; }
  .more[aria-expanded='true']::before { content: '▾'; }
  .name { display: flex; flex: none; width: 80px; margin-right: 6px; overflow: hidden; white-space: pre; }
  .mark { flex: none; width: 14px; font-weight: 600; }

  .job, .node { display: flex; align-items: baseline; }
  .job .name, .kind .name { font-weight: 600; }
  .job .name { width: var(--name-width); }
  .state { flex: 1; min-width: 0; font-size: 11px; }
  .held, .time { display: inline-block; margin-right: 8px; }
  .node { font-size: 11px; }

  .kind .row { align-items: center; }
  .kind.none .name, .kind.none b { color: var(--faint); }
  .share { flex: none; min-width: 52px; padding-left: 4px; text-align: right; }
  .column { flex: none; width: 54px; text-align: right; }
  .column.last { width: 46px; }
  .under { display: block; margin: -2px 0 0 86px; font-size: 10px; }

  .meter { align-items: center; margin: 1px 0; font-size: 11px; }
  .label { flex: none; width: 74px; }
  .meter .bar { flex: none; width: 90px; }
  .figure { flex: 1; text-align: right; }
  .bar { display: flex; flex: 1; height: 8px; overflow: hidden; border-radius: 4px; background: var(--track); }
  .bar.good { color: var(--good-bar); }
  .bar.warn { color: var(--warn-bar); }
  .bar.thin { height: 4px; }
  .bar.unknown { background: repeating-linear-gradient(90deg, var(--track) 0 3px, transparent 3px 6px); }
  .bar i { min-width: 3px; border-radius: inherit; background: currentColor; }

  .action { margin-left: 5px; padding: 3px 9px; border-radius: 7px; background: var(--track); font-size: 11px; line-height: 15px; }
  .action:disabled { opacity: 0.4; }
  .trouble { margin: 6px 0; padding: 7px 10px; border-radius: 9px; background: rgba(255, 70, 70, 0.15); font-size: 11px; }
  .trouble.calm { background: rgba(70, 150, 255, 0.15); }
  .welcome { margin-bottom: 4px; font-size: 13px; }
`;
