import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../model/refusal.ts';

/** Where the daemon of one root is found. */
export interface Address {
  /** Only this user can enter it. */
  folder: string;
  socket: string;
  /** Holds the `Card` of the daemon that listens there. */
  card: string;
}

export interface Card {
  pid: number;
  /** Made at each start. Each side proves that it knows it. */
  key: string;
}

/**
 * Derived from the root alone. It is not under `TMPDIR`, which differs between a shell and a hook,
 * and may be too deep for a socket's path.
 */
export function addressOf(root: string, platform: string = process.platform): Address {
  const windows = platform === 'win32';
  const name = createHash('sha256')
    .update(windows ? root.toLowerCase() : root)
    .digest('hex')
    .slice(0, 24);
  const folder =
    process.env['REDPROOF_SOCKET_DIR'] ||
    (windows
      ? join(process.env['LOCALAPPDATA'] ?? '', 'redproof', 'daemons')
      : `/tmp/redproof-${process.getuid?.()}`);
  return {
    folder,
    socket: windows ? `\\\\.\\pipe\\redproof-${name}` : join(folder, `${name}.sock`),
    card: join(folder, `${name}.json`),
  };
}

/** Nothing if no daemon has left one. Throws a `Refusal` if others could have written it. */
export function readCard({ folder, card }: Address): Card | undefined {
  let found: Partial<Card> | null;
  try {
    found = JSON.parse(readFileSync(card, 'utf8')) as Partial<Card> | null;
  } catch {
    return undefined;
  }
  checkPrivate(folder);
  return typeof found?.key === 'string' && typeof found.pid === 'number' ? (found as Card) : undefined;
}

export function makePrivate(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch {
    // The check says what is wrong.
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
