// The file through which a test process, and every Node process that it starts, learns the rules of the present run.
import type { GuardRules } from '../../model/guard.ts';
import { bytesFrom } from './disk.ts';

// Taken before any test can replace it.
const { parse } = JSON;

/** `off` is for a plain run. `closed` lies between guarded runs, when nothing may be changed. */
export type GuardState = GuardRules | 'off' | 'closed';

/** What stays the same for all the runs of one test process. */
export interface GuardSetup {
  rulesFile: string;
  /** The process that started the test process and reads its events. */
  owner?: number;
  /** The folders in which the runner keeps files of its own. The guard leaves them alone. */
  runnerFolders: string[];
  /** The source of a pattern for the files of the runner's packages, whose native addons write nothing. */
  runnerFiles?: string;
}

/** The guard of one test process. `preload` is the file that puts it into a process of Node. */
export interface GuardPreload {
  setup: GuardSetup;
  preload: string;
}

/** Longer than any path, and so than the first line. */
const HEAD_BYTES = 4_200;

/** The first line names the run, so that a reader need not read the rest again while that run lasts. */
export function rulesText(state: GuardState): string {
  if (typeof state === 'string') return `${state}\n`;
  return `${JSON.stringify(state.journal)}\n${JSON.stringify(state)}\n`;
}

/** Gives a function that reads the file. It gives the same object for as long as the run is the same. */
export function rulesReader(file: string): () => GuardState {
  let last: { name: string; rules: GuardRules } | undefined;
  return () => {
    const [name = ''] = bytesFrom(file, 0, HEAD_BYTES)?.toString().split('\n', 1) ?? [];
    if (name === 'off') return name;
    if (name === last?.name) return last.rules;
    if (name === 'closed') return name;
    try {
      const [, text = ''] = String(bytesFrom(file, 0)).split('\n', 2);
      last = { name, rules: parse(text) as GuardRules };
      return last.rules;
    } catch {
      // The file is being rewritten, or has gone with its test process.
      return 'closed';
    }
  };
}
