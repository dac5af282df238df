/** A heat map's squares by "NODE/INDEX", each with its markup and its three values. */
export function squares(svg) {
  const found = {};
  for (const [, node, body] of svg.matchAll(/<g class="node" data-node="([^"]*)">(.*?)<\/g>\n/gs)) {
    for (const text of body.split('<g class="gpu"').slice(1)) {
      const value = (name) =>
        text.includes(` data-${name}=`) ? Number(text.split(` data-${name}="`)[1].split('"')[0]) : null;
      found[`${node}/${value('gpu')}`] = { text, use: ['mean', 'recent', 'last'].map(value) };
    }
  }
  return found;
}
