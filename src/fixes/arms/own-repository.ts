// Gives an arm a git repository of its own, for the tests that ask git about their project.
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { git } from '../../project/git/program.ts';
import type { Destination } from './checkout.ts';

const SHA256_LENGTH = 64;

/**
 * The repository borrows the objects of the one at `top`, and has copies of its refs and no remote.
 * So whatever a test does with git stays in the arm. Its `HEAD` is detached at the commit.
 */
export async function addOwnRepository(
  top: string,
  sha: string,
  { folder, index }: Destination,
): Promise<void> {
  const [paths, refs] = await Promise.all([
    git(top, ['rev-parse', '--git-path', 'objects', '--git-path', 'shallow']),
    git(top, ['for-each-ref', '--format=%(objectname) %(refname)']),
  ]);
  const [objects = '', shallow = ''] = paths.split('\n').map((path) => resolve(top, path));
  const own = join(folder, '.git');
  for (const part of ['refs', 'objects/info']) mkdirSync(join(own, part), { recursive: true });
  const format = sha.length === SHA256_LENGTH ? '1\n[extensions]\n\tobjectformat = sha256' : '0';
  const files = {
    HEAD: `${sha}\n`,
    config: `[core]\n\trepositoryformatversion = ${format}\n`,
    'packed-refs': refs,
    'objects/info/alternates': `${objects}\n`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(own, name), text);
  copyFileSync(index, join(own, 'index'));
  if (existsSync(shallow)) copyFileSync(shallow, join(own, 'shallow'));
}
