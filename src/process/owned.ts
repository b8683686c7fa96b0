import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { startOwnProcess } from './own-start.ts';
import { HAS_PROCESS_GROUPS, killTree, ownTree } from './reaper.ts';

const TAIL_CHARACTERS = 4_000;

/** A process tree that cannot outlive this process. */
export interface Owned {
  child: ChildProcess;
  /** Ends it and all that it started. */
  kill(): void;
  /** Makes a process group that it started apart from its own end with it too. */
  adopt(pid: number): void;
  /** Settles when it has ended or failed to start, with words for how. */
  ended: Promise<string>;
  /** The end of what it wrote to a piped stdout or stderr. */
  output(): string;
}

export function spawnOwned(command: string, args: readonly string[], options: SpawnOptions): Owned {
  const child = startOwnProcess(command, args, {
    ...options,
    detached: HAS_PROCESS_GROUPS,
    windowsHide: true,
  });
  const groups = new Set<number>();
  const adopt = (pid: number): void => {
    // As a group, 1 would stand for every process of the user, and 0 for this one's own.
    if (!Number.isInteger(pid) || pid <= 1) return;
    groups.add(pid);
    ownTree(pid);
  };
  const kill = (): void => {
    for (const pid of groups) killTree(pid);
    groups.clear();
  };
  if (child.pid !== undefined) adopt(child.pid);

  let tail = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => (tail = (tail + text).slice(-TAIL_CHARACTERS)));
  }
  const ended = new Promise<string>((resolve) => {
    // A failed `send` is reported here too, and then an exit follows.
    child.on('error', (error) => child.pid === undefined && resolve(`could not start: ${error.message}`));
    child.once('exit', (code, signal) => {
      kill();
      resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`);
    });
  });
  return { child, kill, adopt, ended, output: () => stripVTControlCharacters(tail) };
}
