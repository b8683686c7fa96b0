import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const LOG_FILE = 'daemon.log';
const MAX_LOG_BYTES = 512 * 1024;

export type Log = (message: string) => void;

/** A log in the state folder. A full log is renamed to `daemon.log.1`, replacing the one before. */
export function logIn(stateDir: string): Log {
  const path = join(stateDir, LOG_FILE);
  return (message) => {
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES)
        renameSync(path, `${path}.1`);
      appendFileSync(
        path,
        `${new Date().toISOString()} ${message.replaceAll(/\p{Cc}+/gu, ' ').slice(0, 2_000)}\n`,
      );
    } catch {
      // Ignore the failure: the answers of commands already report a full disk or a deleted folder.
    }
  };
}
