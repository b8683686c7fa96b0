// Git LFS files in a checkout of Redproof's own. Git writes only their pointers there, since LFS would download the rest.
import { copyFileSync, chmodSync, existsSync, lstatSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { askGit, git } from './program.ts';

/** The LFS specification limits a pointer to this size. */
const MAX_POINTER_BYTES = 1_024;
const POINTER = /^version \S+\noid sha256:((\w\w)(\w\w)\w{60})\nsize \d+\n/;

/** The folder of the LFS objects that were fetched. Nothing if there is none, or the user asked for pointers. */
export async function lfsObjectsOf(top: string): Promise<string | undefined> {
  if (/^(?:1|t|true|on|yes)$/i.test(process.env['GIT_LFS_SKIP_SMUDGE'] ?? '')) return undefined;
  const [common, storage] = await Promise.all([
    git(top, ['rev-parse', '--git-common-dir']),
    askGit(top, ['config', 'lfs.storage']),
  ]);
  const objects = resolve(top, common.trim(), storage.stdout.toString().trim() || 'lfs', 'objects');
  return existsSync(objects) ? objects : undefined;
}

/** Replaces a pointer with its content. False if the pointer stays, because its object was never fetched. */
export function replacePointer(path: string, objects: string | undefined): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_POINTER_BYTES) return true;
  const [, id, first = '', second = ''] = POINTER.exec(readFileSync(path, 'utf8')) ?? [];
  if (id === undefined) return true;
  const object = objects && join(objects, first, second, id);
  if (!object || !existsSync(object)) return false;
  copyFileSync(object, path);
  chmodSync(path, stats.mode);
  return true;
}

/** The command that fetches the content of one file of a commit. */
export function fetchLfsFile(path: string, sha: string): string {
  // Every shell reads double quotes, but only single ones keep sh from expanding what is in them.
  const quoted = /["$`\\!]/.test(path) ? `'${path.replaceAll("'", String.raw`'\''`)}'` : `"${path}"`;
  return `git lfs fetch origin ${sha} --include=${quoted}`;
}
