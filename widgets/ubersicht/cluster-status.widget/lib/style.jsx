// For WebKit as old as Übersicht supports: no grid, no gap.
export const style = `
  top: 0;
  left: 0;
  --ink: #1d1d1f; --faint: #5f6068; --glass: rgba(250, 250, 253, 0.8); --track: rgba(0, 0, 0, 0.09);
  --good: #188a42; --warn: #a86a00; --bad: #d42a35; --time: #2f7fd0;
  @media (prefers-color-scheme: dark) {
    --ink: #f2f2f7; --faint: #a6a8b3; --glass: rgba(24, 26, 34, 0.82); --track: rgba(255, 255, 255, 0.12);
    --good: #4ade80; --warn: #facc15; --bad: #ff7b72; --time: #64b0ff;
  }

  .card {
    position: absolute; box-sizing: border-box; width: 372px; padding: 14px 16px 12px; overflow-y: auto;
    border: 1px solid var(--track); border-radius: 16px; background: var(--glass); box-shadow: 0 10px 36px rgba(0, 0, 0, 0.22);
    -webkit-backdrop-filter: blur(28px) saturate(1.5); backdrop-filter: blur(28px) saturate(1.5);
    color: var(--ink); font: 12px/1.4 -apple-system, Inter, 'PingFang SC', sans-serif; font-variant-numeric: tabular-nums;
    cursor: default; user-select: none; overflow-wrap: anywhere;
  }
  .faint { color: var(--faint); }
  .good { color: var(--good); }
  .warn { color: var(--warn); }
  .bad { color: var(--bad); }
  .time { color: var(--time); }
  .stale { opacity: 0.45; }
  b { font-weight: 600; }

  .row, .meter { display: flex; align-items: baseline; white-space: nowrap; }
  .grow { flex: 1; min-width: 0; margin-right: 8px; }
  .grow, .title, .name { overflow: hidden; text-overflow: ellipsis; }
  .note { font-size: 11px; }
  .count { margin-right: 3px; font-size: 32px; line-height: 1.1; letter-spacing: -1px; }
  .title { max-width: 45%; font-size: 13px; }
  .cluster + .cluster, .partition, .group { margin-top: 9px; padding-top: 8px; border-top: 1px solid var(--track); }
  .partition > .row > b { font-size: 13px; }
  .partition > .row > .faint { font-size: 11px; }
  .heading { font-size: 10px; font-weight: 600; letter-spacing: 0.5px; text-transform: uppercase; }
  .job, .node { margin-top: 4px; }
  .node { margin-left: 6px; font-size: 11px; }
  .job > .bar { margin: 2px 0; }
  .foot { margin-top: 9px; align-items: center; }

  .meter { align-items: center; margin: 1px 0; font-size: 11px; }
  .label { width: 50px; }
  .figure { width: 116px; text-align: right; }
  .bar { display: flex; flex: 1; height: 9px; overflow: hidden; border-radius: 5px; background: var(--track); }
  .bar.thin { height: 4px; }
  .bar.unknown { background: repeating-linear-gradient(90deg, var(--track) 0 3px, transparent 3px 6px); }
  .bar i { background: currentColor; }
  .bar .blocked { background: repeating-linear-gradient(135deg, currentColor 0 2px, transparent 2px 4px); opacity: 0.7; }

  button, a { padding: 0; border: 0; background: none; color: inherit; font-family: inherit; text-decoration: none; cursor: pointer; }
  .brief { width: 100%; margin: 0; line-height: 15px; text-align: left; }
  .brief .name { width: 96px; margin-right: 6px; }
  .brief + .partition { margin: 2px 0 8px; }
  .action { margin-left: 5px; padding: 3px 9px; border-radius: 7px; background: var(--track); font-size: 11px; line-height: 15px; }
  .action:disabled { opacity: 0.4; }
  .trouble { margin: 6px 0; padding: 7px 10px; border-radius: 9px; background: rgba(255, 70, 70, 0.15); font-size: 11px; }
  .trouble.calm { background: rgba(70, 150, 255, 0.15); }
  .welcome { margin-bottom: 4px; font-size: 13px; }
`;
