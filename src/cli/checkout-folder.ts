import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath, rootRelative } from '../project/paths.ts';
import { findRoot } from '../project/root.ts';
import type { SharedOptions } from './command.ts';

/**
 * The project root relative to the top of its git checkout, because GitHub annotations name files
 * from there.
 */
export function checkoutFolder({ options }: SharedOptions): string {
  const root = realPath(findRoot(resolve(options.cwd ?? '.'), options.root));
  for (let top = root; top !== dirname(top); top = dirname(top))
    if (existsSync(join(top, '.git'))) return rootRelative(top, root);
  return '.';
}
