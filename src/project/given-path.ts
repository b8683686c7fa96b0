import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { rootRelative } from './paths.ts';
import { realFile } from './real-file.ts';

/**
 * A path that a user gave, made root-relative: as it is spelled, and where its links lead.
 * It starts from the working folder or, as reports spell it, from the root.
 */
export function spellingsOf(
  given: string,
  { root, cwd }: { root: string; cwd: string },
): [spelled: string, real: string] {
  const slashed = given.replaceAll('\\', '/');
  const path = rootRelative(root, resolve(existsSync(resolve(cwd, slashed)) ? cwd : root, slashed));
  return [path, realFile(root, path) ?? path];
}
