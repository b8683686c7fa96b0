// The two files that put the guard into a test process: its preload, and the rules of the present run.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entryPath } from '../../process/entry.ts';
import {
  rulesText,
  type GuardPreload,
  type GuardSetup,
  type GuardState,
} from '../../runtime/guard/rules-file.ts';
import { withPreload } from '../../runtime/trace/preload-option.ts';

/** What the guard must know of a runner. */
export interface RunnerExemptions {
  /** The folders in which the runner keeps files of its own. */
  folders?: string[];
  /** Matches the files of the runner's own packages. */
  packages?: RegExp;
  /** False for a runner's own command, which has no descriptor for events. */
  hasEvents?: boolean;
}

const PRELOAD = 'guard.cjs';

/** The guard's preload for the test process whose children have this one. */
export function guardPreloadBeside(childPreload: string): string {
  return join(dirname(childPreload), PRELOAD);
}

export class GuardFiles implements GuardPreload {
  readonly setup: GuardSetup;
  readonly preload: string;
  readonly #rulesFile: string;
  #state: GuardState | undefined;

  /** `folder` is the one that holds the preload for tracing children. */
  constructor(
    folder: string,
    state: GuardState,
    { folders = [], packages, hasEvents = true }: RunnerExemptions = {},
  ) {
    this.preload = join(folder, PRELOAD);
    this.#rulesFile = join(folder, 'rules');
    this.setup = {
      rulesFile: this.#rulesFile,
      owner: hasEvents ? process.pid : undefined,
      runnerFolders: [folder, ...folders],
      runnerFiles: packages?.source,
    };
    const [entry, given] = [entryPath('guard.cjs'), this.setup].map((value) => JSON.stringify(value));
    writeFileSync(this.preload, `require(${entry}).start(${given}, __filename);\n`);
    this.set(state);
  }

  set(state: GuardState): void {
    if (state === this.#state) return;
    // Written over the old text, whose rest the first line makes void, as truncating costs far more.
    writeFileSync(this.#rulesFile, rulesText(state), { flag: this.#state ? 'r+' : 'w' });
    this.#state = state;
  }

  /** Node loads what this variable names before anything else, so no code can keep an unguarded function. */
  withPreload(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    return withPreload(env, this.preload);
  }
}
