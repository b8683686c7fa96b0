// Finds the daemon's socket and its info file, and checks that only this user can reach them.
import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../model/refusal.ts';

const MOST_SOCKET_BYTES = process.platform === 'linux' ? 107 : 103;

/** Where the daemon of one root is found. */
export interface Address {
  /** The folder of the socket and the info file. Only this user can enter it. */
  folder: string;
  socket: string;
  /** The path of the file that holds the daemon's process id and key. */
  daemonInfo: string;
}

export interface DaemonInfo {
  pid: number;
  /** A secret that is made at each start. Client and daemon each prove that they know it. */
  key: string;
}

/**
 * The address depends only on the root. It is not under `TMPDIR`, which differs between a shell and
 * a hook, and may be too long for a socket's path.
 */
export function addressOf(root: string, platform: string = process.platform): Address {
  const windows = platform === 'win32';
  const folder =
    process.env['REDPROOF_SOCKET_DIR'] ||
    (windows
      ? join(process.env['LOCALAPPDATA'] ?? '', 'redproof', 'daemons')
      : `/tmp/redproof-${process.getuid?.()}`);
  // All users share the names of pipes, so the user's own folder is part of the name.
  const name = createHash('sha256')
    .update(windows ? `${folder} ${root}`.toLowerCase() : root)
    .digest('hex')
    .slice(0, 24);
  return {
    folder,
    socket: windows ? `\\\\.\\pipe\\redproof-${name}` : join(folder, `${name}.sock`),
    daemonInfo: join(folder, `${name}.json`),
  };
}

/** Throws a `Refusal` for a socket's path that the system would cut short. */
export function checkLength({ socket }: Address): void {
  if (Buffer.byteLength(socket) <= MOST_SOCKET_BYTES) return;
  throw new Refusal(
    'socket-path-too-long',
    `The path of the daemon's socket, ${socket}, is longer than the ${MOST_SOCKET_BYTES} bytes that this system allows.`,
    'Set REDPROOF_SOCKET_DIR to a folder with a shorter path.',
  );
}

/**
 * Returns undefined if no daemon has written an info file. Throws a `Refusal` if another user could
 * have written it.
 */
export function readDaemonInfo({ folder, daemonInfo }: Address): DaemonInfo | undefined {
  let found: Partial<DaemonInfo> | null;
  try {
    found = JSON.parse(readFileSync(daemonInfo, 'utf8')) as Partial<DaemonInfo> | null;
  } catch {
    return undefined;
  }
  checkPrivate(folder);
  return typeof found?.key === 'string' && typeof found.pid === 'number' ? (found as DaemonInfo) : undefined;
}

export function makePrivate(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch {
    // `checkPrivate` reports the problem.
  }
  checkPrivate(folder);
}

function checkPrivate(folder: string): void {
  const status = lstatSync(folder, { throwIfNoEntry: false });
  const uid = process.getuid?.();
  if (status?.isDirectory() && (uid === undefined || (status.uid === uid && (status.mode & 0o077) === 0)))
    return;
  throw new Refusal(
    'unsafe-socket-folder',
    `${folder}, where the daemon's socket lies, is not a real folder that you own and only you can enter.`,
    'Remove it, or set REDPROOF_SOCKET_DIR to such a folder.',
  );
}
