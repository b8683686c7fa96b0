// Decides whether a guarded run may start a program, and with which variables.
import { basename, dirname, resolve } from 'node:path';
import { isRecord } from '../intercept.ts';
import { IS_NODE } from '../platform.ts';
import { withRealFiles } from '../real-files.ts';
import { acceptsPreload } from '../trace/child-preload.ts';
import { pairsOf, withPreload } from '../trace/preload-option.ts';
import { bytesFrom } from './disk.ts';
import type { Guard } from './guard.ts';
import type { GuardedRun } from './guarded-run.ts';
import { OtherProgram } from './other-program.ts';
import { wordsOf, type Start } from './program-key.ts';

/** With this option Node starts a shell, and loads no preload itself. */
const RUNS_SCRIPT = /^--run(?:=|$)/;
const NODE_SHEBANG = /^#!\s*(?:\S*env\s+(?:-S\s+)?|\S*\/)node\s/;

const nodePath = IS_NODE ? process.execPath : undefined;

/** A start that the guard has allowed. */
export interface Allowed {
  run: GuardedRun;
  id: string;
  env: Start['env'];
  other?: OtherProgram;
}

export function end({ run, id, other }: Allowed): void {
  withRealFiles(() => (other ?? run).end(id));
}

/**
 * Throws if the run may not start the program. `input` is given if all of it is known at the start.
 * `isGuarded` says that the caller puts the guard into a program that is not Node.
 */
export function allow(
  guard: Guard,
  start: Start,
  stdio: unknown,
  input?: string,
  isGuarded = false,
): Allowed | undefined {
  return guard.judge((run) => {
    // A child writes to a file that was opened for it without knowing the path.
    const getsFiles = Array.isArray(stdio) && stdio.some((one) => isRecord(one) || Number(one) > 2);
    if (isGuarded || loadsGuard(start)) {
      return { run, id: run.begin({ unseen: getsFiles }), env: withPreload(start.env, guard.preload) };
    }
    if (guard.isCompiling()) return undefined;
    const other = new OtherProgram(run, start);
    const id = other.begin(input, getsFiles);
    // Where the program's own children are traced they are guarded too. Exact variables stay as they were given.
    const isTraced = String(start.env['NODE_OPTIONS']).includes(basename(dirname(guard.preload)));
    return { run, id, other, env: isTraced ? withPreload(start.env, guard.preload) : start.env };
  });
}

/** Whether the program is Node, and will load a preload before any code of the project. */
function loadsGuard(start: Start): boolean {
  const [program = '', ...args] = wordsOf(start);
  const variables = pairsOf(start.env);
  if (
    args.some((arg) => RUNS_SCRIPT.test(arg)) ||
    !acceptsPreload({ words: args, folder: start.cwd, variables })
  )
    return false;
  if (program === nodePath || /^node(?:\.exe)?$/.test(program)) return true;
  try {
    return /[\\/]/.test(program) && NODE_SHEBANG.test(String(bytesFrom(resolve(start.cwd, program), 0, 200)));
  } catch {
    // It is a folder, and will not start.
    return false;
  }
}
