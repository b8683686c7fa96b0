import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join, relative, sep } from 'node:path';

/** Every path under a folder with its mode, and its content or target. `skip` are paths from that folder. */
export function treeOf(root: string, skip: readonly string[] = [], folder = root): Record<string, string> {
  const entries = readdirSync(folder).flatMap((name): [string, string][] => {
    const path = join(folder, name);
    const file = relative(root, path).replaceAll(sep, '/');
    if (skip.includes(file)) return [];
    const status = lstatSync(path);
    const content = status.isFile()
      ? readFileSync(path, 'latin1')
      : status.isSymbolicLink()
        ? readlinkSync(path)
        : '';
    const own: [string, string] = [file, `${status.mode.toString(8)} ${content}`];
    return [own, ...(status.isDirectory() ? Object.entries(treeOf(root, skip, path)) : [])];
  });
  return Object.fromEntries(entries);
}
