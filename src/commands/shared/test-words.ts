// Reads an argument of `run` that is no path as a part of test files' paths, as the runners do.
import type { Context } from '../../experiment/context.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import { Refusal } from '../../model/refusal.ts';
import { knownPath } from './results.ts';

/** The root-relative paths that an argument stands for. Throws the `Refusal` for a path if it matches no test file either. */
export function pathsOfWord(word: string, snapshot: ProjectSnapshot, context: Context): string[] {
  try {
    return [knownPath(word, snapshot, context)];
  } catch (error) {
    const part = word.replaceAll('\\', '/').replace(/^\.\//, '').toLowerCase();
    const files = snapshot
      .fileStates()
      .flatMap(({ file }) => (file.toLowerCase().includes(part) ? file : []));
    if (files.length === 0 || !(error instanceof Refusal)) throw error;
    return [...new Set(files)];
  }
}
