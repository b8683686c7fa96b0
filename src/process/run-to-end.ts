// Runs a program to its end, and gathers what it prints.
import { spawnOwned } from './owned.ts';

export interface RunOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** After this long, the program is ended with all that it started. */
  limitMs: number;
  /** Aborting ends the program, and rejects the run. */
  signal?: AbortSignal;
  /** The streams to keep whole. */
  keep: readonly ('stdout' | 'stderr')[];
}

export interface Ended {
  /** Null if a signal ended it, and negative if it could not start. */
  exitCode: number | null;
  isOverdue: boolean;
  /** Words for how it ended, such as `exited with code 1`. */
  how: string;
  /** All that it wrote to the kept streams. */
  printed: string;
  /** The end of what it wrote to either stream, without colours. */
  tail: string;
}

export async function runToEnd(
  program: string,
  args: readonly string[],
  { cwd, env, limitMs, signal, keep }: RunOptions,
): Promise<Ended> {
  signal?.throwIfAborted();
  const owned = spawnOwned(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  let [printed, isOverdue] = ['', false];
  for (const stream of keep) owned.child[stream]?.on('data', (text: string) => (printed += text));
  const kill = (): void => owned.kill();
  const timer = setTimeout(() => ((isOverdue = true), kill()), limitMs);
  signal?.addEventListener('abort', kill);
  const [how] = await Promise.all([owned.ended, new Promise((closed) => owned.child.once('close', closed))]);
  clearTimeout(timer);
  signal?.removeEventListener('abort', kill);
  signal?.throwIfAborted();
  return { exitCode: owned.child.exitCode, isOverdue, how, printed, tail: owned.output() };
}
