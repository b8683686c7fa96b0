// Finds the earlier texts of a file, and the files to which its content may have gone since.
import { join } from 'node:path';
import { plainText } from '../../definitions/edits.ts';
import { textOf } from '../../project/files.ts';
import { differencesFrom } from '../../project/git/differences.ts';
import { askGit } from '../../project/git/program.ts';
import { bytesAt, type Repository } from '../../project/git/repository.ts';
import { staysInside } from '../../project/paths.ts';

/** How many of the commits that changed a file are searched. */
const MOST_COMMITS = 50;
const MOST_SUCCESSORS = 20;

/** A file with its text, in the form of `plainText`. */
export interface FileText {
  file: string;
  text: string;
}

export interface EarlierText extends FileText {
  commit: string;
}

export interface Successor extends FileText {
  /** Given for another file than the earlier one: its text in that commit, which is empty if it is new. */
  textBefore?: string;
}

/** The latest committed text of a file for which `fits` holds. */
export async function lastTextThat(
  repository: Repository,
  file: string,
  fits: (text: string) => boolean,
): Promise<EarlierText | undefined> {
  const log = [
    'log',
    `--max-count=${MOST_COMMITS}`,
    '--no-show-signature',
    '--format=%P',
    '--',
    `:(literal)${file}`,
  ];
  const parents = (await askGit(repository.root, log)).stdout.toString().split(/\s+/).filter(Boolean);
  for (const commit of ['HEAD', ...parents]) {
    const bytes = await bytesAt(repository, commit, file);
    const text = bytes && plainText(bytes.toString());
    if (text !== undefined && fits(text)) return { file, text, commit };
  }
  return undefined;
}

/** The file as it is now if it is still there, and then the files changed since that share most words with it. */
export async function successorsOf(
  repository: Repository,
  { file, text, commit }: EarlierText,
): Promise<Successor[]> {
  const read = (name: string): FileText => ({
    file: name,
    text: plainText(textOf(join(repository.root, name))),
  });
  const words = wordsOf(text);
  const others = (await differencesFrom(repository, commit))
    .filter((one) => one.after === 'file' && one.file !== file && staysInside(one.file))
    .map((one) => read(one.file))
    .map((one) => ({ ...one, likeness: likenessOf(words, wordsOf(one.text)) }))
    .toSorted((a, b) => b.likeness - a.likeness);
  const successors = await Promise.all(
    others.slice(0, MOST_SUCCESSORS).map(async (one) => ({
      ...one,
      textBefore: plainText((await bytesAt(repository, commit, one.file))?.toString() ?? ''),
    })),
  );
  return [read(file), ...successors].filter((one) => one.text !== '');
}

export function wordsOf(text: string): Set<string> {
  return new Set(text.match(/[\w$]+/g));
}

/** The share of their words that two texts have in common, from 0 to 1. */
export function likenessOf(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const common = [...a].filter((word) => b.has(word)).length;
  return common / Math.max(1, a.size + b.size - common);
}
