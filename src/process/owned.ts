import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { startOwnProcess } from './own-start.ts';
import { ownTree, system } from './ownership.ts';

const TAIL_CHARACTERS = 4_000;

/** A process tree that cannot outlive this process. */
export interface Owned {
  child: ChildProcess;
  /** Ends it and all that it started. */
  kill(): void;
  /** Makes a process that it started with `detached` end with it too. */
  adopt(pid: number): void;
  /** Settles when it has ended or failed to start, with words for how. */
  ended: Promise<string>;
  /** The end of what it wrote to a piped stdout or stderr. */
  output(): string;
}

export function spawnOwned(command: string, args: readonly string[], options: SpawnOptions): Owned {
  const child = startOwnProcess(command, args, { ...options, detached: system.detachesChildren });
  const trees = child.pid === undefined ? [] : [ownTree(system.ownChild(child.pid))];
  const adopt = (pid: number): void => void trees.push(ownTree(system.ownDetached(pid)));
  const kill = (): void => {
    for (const end of trees.splice(0)) end();
  };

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
