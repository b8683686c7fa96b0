import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';

let starting = false;

/** Starts a process of Redproof's own, which the tracing of the project's children leaves alone. */
export function startOwnProcess(
  command: string,
  args: readonly string[],
  options: SpawnOptions,
): ChildProcess {
  starting = true;
  try {
    return spawn(command, args, options);
  } finally {
    starting = false;
  }
}

export function isStartingOwnProcess(): boolean {
  return starting;
}
