// A reaper is a process that cleans up once its input closes, which the kernel does however this process dies.
import type { Socket } from 'node:net';
import { parse } from 'node:path';
import { startOwnProcess } from './own-start.ts';

export type TellReaper = (line: string) => void;

export function startReaper(command: string, args: readonly string[], env?: NodeJS.ProcessEnv): TellReaper {
  const child = startOwnProcess(command, args, {
    cwd: parse(process.execPath).root,
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a reaper, what this process does as it exits is all the clean-up that there is.
  child.on('error', () => undefined).unref();
  const input = (child.stdin as Socket | null)?.on('error', () => undefined).unref();
  return (line) => void input?.write(`${line}\n`);
}
