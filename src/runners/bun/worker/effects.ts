// Tells the guard and the record what a function of Bun's own API is about to do, in terms of those of `fs`.
import { dirname } from 'node:path';
import { pathOf } from '../../../project/paths.ts';
import type { Ended } from '../../../runtime/guard/call-styles.ts';
import { creatingFolders } from '../../../runtime/guard/changes.ts';
import { absolute } from '../../../runtime/guard/disk.ts';
import { admit } from '../../../runtime/guard/file-rules.ts';
import { CHANGING } from '../../../runtime/guard/fs-functions.ts';
import type { Guard } from '../../../runtime/guard/guard.ts';
import type { ChildObserver } from '../../../runtime/trace/children.ts';
import { EFFECTS } from '../../../runtime/trace/file-effects.ts';
import type { FileLog } from '../../../runtime/trace/file-log.ts';

/** The guard and the record of one process or thread. */
export interface Watchers {
  guard: Guard;
  /** Absent while nothing is recorded. */
  log: () => FileLog | undefined;
  children: ChildObserver;
  /** The file that a child of Bun, or a thread, must load first. It is written when it is first asked for. */
  bunPreload(): string;
}

/** The absolute path that a string, a URL or a result of `Bun.file` names. */
export function pathNamedBy(value: unknown): string | undefined {
  return pathOf(value instanceof NativeBlob ? Reflect.get(value, 'name') : value);
}

// Taken before a DOM replaces it.
const NativeBlob = Blob;

/**
 * Call before Bun does to a path what the function `name` of `fs` would do with these further arguments.
 * Throws if the guard refuses that. What it gives must be told when the call has ended. If it never is, the
 * guard takes the path to be changing until the process ends.
 */
export function asCallOfFs({ guard, log }: Watchers, name: string, path: string, ...more: unknown[]): Ended {
  const args = [path, ...more];
  const made = guard.judge((run) => admit(guard, run, CHANGING[name]?.({ path }, args) ?? []));
  const files = log();
  const settles = (files && EFFECTS[name]?.(files, path, args)) || [];
  return (error) => {
    made?.();
    for (const settle of settles) settle(error ? 'failed' : 'done');
  };
}

/** The same for a call that replaces a file, and makes the folders above it. */
export function asWrite(watchers: Watchers, path: string): Ended {
  const folder = dirname(absolute(path));
  const ends = [
    ...(creatingFolders(folder).length > 0
      ? [asCallOfFs(watchers, 'mkdir', folder, { recursive: true })]
      : []),
    asCallOfFs(watchers, 'writeFile', path),
  ];
  return (error) => ends.forEach((end) => end(error));
}
