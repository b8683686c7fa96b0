// Starts processes of Redproof's own, which the tracing of the project's children leaves alone.
// None opens a console window on Windows.
import {
  spawn,
  spawnSync,
  type ChildProcess,
  type SpawnOptions,
  type SpawnSyncOptions,
  type SpawnSyncReturns,
} from 'node:child_process';

let starting = false;

export function startOwnProcess(
  command: string,
  args: readonly string[],
  options: SpawnOptions,
): ChildProcess {
  return asOwn(() => spawn(command, args, { ...options, windowsHide: true }));
}

/** Waits for it, and gives it none of this process's variables. */
export function runOwnProcess(
  command: string,
  args: readonly string[],
  options: SpawnSyncOptions,
): SpawnSyncReturns<unknown> {
  return asOwn(() => spawnSync(command, args, { ...options, env: {}, windowsHide: true }));
}

export function isStartingOwnProcess(): boolean {
  return starting;
}

function asOwn<T>(start: () => T): T {
  starting = true;
  try {
    return start();
  } finally {
    starting = false;
  }
}
