import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { rootRelative } from '../project/paths.ts';
import { findRoot } from '../project/root.ts';
import type { Shared } from './command.ts';

/** The root as seen from the top of its checkout, which is where the paths of annotations start. */
export function checkoutFolder({ options }: Shared): string {
  const root = realpathSync(findRoot(resolve(options.cwd ?? '.'), options.root));
  for (let top = root; top !== dirname(top); top = dirname(top))
    if (existsSync(join(top, '.git'))) return rootRelative(top, root);
  return '.';
}
