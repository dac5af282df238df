// The archives that packaging/archive has left in the folder ARCHIVES.
import { folder, launch, read, root, succeed } from './cli.mjs';

const version = read(`${root}/CMakeLists.txt`).match(/^project\(cluster-status VERSION ([\d.]+)/m)[1];

export const archiveOf = (target) => `${root}/${process.env.ARCHIVES}/cluster-status-${version}-${target}.tar.gz`;

/** Into a new folder outside the checkout. */
export async function unpack(target) {
  const dir = folder();
  await succeed(launch(['tar', '-xzf', archiveOf(target), '-C', dir, '--strip-components', '1']));
  return dir;
}
