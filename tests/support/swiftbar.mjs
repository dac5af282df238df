// Reads a plugin's output by SwiftBar's rules.

/** Any Unicode line break ends a line, and empty lines are dropped. */
const menuLines = (text) => text.split(/[\n\v\f\r\u0085\u2028\u2029]/).filter(Boolean);

function parameters(text) {
  const found = {};
  for (const [, key, quoted, single, bare] of text.matchAll(/([^=]*)=(?:"((?:\\.|[^"])*)"|'((?:\\.|[^'])*)'|(\S*))/g))
    found[key.trim().toLowerCase()] = quoted ?? single ?? bare;
  return found;
}

/** Each line as {header, rule, depth, title, params}. */
export function readMenu(text) {
  let header = true;
  return menuLines(text).map((line) => {
    header &&= !line.startsWith('---');
    const rule = /^(--)*---$/.test(line);
    const depth = rule ? (line.length - 3) / 2 : line.match(/^(--)*/)[0].length / 2;
    const bar = line.includes('|') ? line.indexOf('|') : line.length;
    const title = line.slice(2 * depth, bar).replace(/\\(.)/g, (_, c) => ({ n: '\n', t: '\t' })[c] ?? c);
    return { header, rule, depth, title, params: parameters(line.slice(bar + 1)) };
  });
}

/** The complete frames of a stream. */
export const frames = (text) => text.split(/^~~~\n/m).slice(0, -1);
