// What git tells a test about a repository beside its files: HEAD, the refs and the index.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ABSENT } from '../../model/inputs.ts';
import { digestOf, statusOf } from '../../project/digests.ts';
import { nearestWith } from '../../project/files.ts';
import { gitSync } from '../../project/git/program.ts';
import { rootRelative } from '../../project/paths.ts';
import type { Disk } from './disk.ts';

/**
 * The git commands whose output is digested. The index is read by its entries, because `git status`
 * rewrites the file with new times.
 */
const QUESTIONS = [
  ['rev-parse', '--symbolic-full-name', 'HEAD', '--is-shallow-repository'],
  ['show-ref', '--head'],
  ['ls-files', '--stage', '-v', '-z'],
];

/** The top of the repository that holds a folder, if there is one. */
export function repositoryTopOf(folder: string): string | undefined {
  return nearestWith(folder, '.git');
}

/** `top` is the root-relative top of the repository. */
export function gitDigest(disk: Disk, top: string): string {
  const folder = disk.path(top);
  if (!existsSync(join(folder, '.git'))) return ABSENT;
  const answers = QUESTIONS.map((args) => gitSync(folder, args) ?? '');
  if (disk.onConsulted) consultRefs(disk, folder, answers[1] ?? '');
  return digestOf(answers.join('\0'));
}

/**
 * Reports the times of HEAD and the refs, so that a commit, tag or checkout during a run is
 * noticed.
 */
function consultRefs(disk: Disk, folder: string, refs: string): void {
  const [own = '', common = ''] = (
    gitSync(folder, ['rev-parse', '--git-dir', '--git-common-dir']) ?? ''
  ).split('\n');
  const names = [...refs.matchAll(/ (refs\/.+)/g)].map(([, name = '']) => name);
  const files = [...names, 'packed-refs', 'reftable'].map((name) => resolve(folder, common, name));
  for (const file of [resolve(folder, own, 'HEAD'), ...files]) {
    const status = statusOf(file);
    if (typeof status !== 'string')
      disk.onConsulted?.(rootRelative(disk.root, file), Number(status.mtimeMs), 'content');
  }
}
