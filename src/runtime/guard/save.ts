// Copies what lies at a path into a run's journal, so that it can be put back.
import { constants, type BigIntStats } from 'node:fs';
import { join } from 'node:path';
import { bytesFrom, copyFileSync, readlinkSync, signatureOf } from './disk.ts';
import type { GuardedRun } from './guarded-run.ts';
import type { Original } from './journal.ts';

export function save(path: string, status: BigIntStats, run: GuardedRun): Original {
  const about = {
    signature: signatureOf(status),
    mode: Number(status.mode) & 0o7777,
    uid: Number(status.uid),
    gid: Number(status.gid),
    accessed: Number(status.atimeNs) / 1e9,
    modified: Number(status.mtimeNs) / 1e9,
  };
  if (status.isSymbolicLink()) return { ...about, type: 'link', content: readlinkSync(path) };
  if (!status.isFile()) return { ...about, type: status.isDirectory() ? 'folder' : 'other' };
  const content = run.newName();
  if (!isReadable(path)) return { ...about, type: 'other' };
  run.orStop(() => copyFileSync(path, join(run.journal.folder, content), constants.COPYFILE_FICLONE));
  return { ...about, type: 'file', content };
}

function isReadable(path: string): boolean {
  return bytesFrom(path, 0, 0) !== undefined;
}
