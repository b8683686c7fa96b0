// Remembers which file each descriptor and file handle of this thread stands for.
import { resolve } from 'node:path';
import { isRecord } from '../intercept.ts';
import { liesIn } from '../../project/paths.ts';
import type { Access } from './changes.ts';
import { absolute, cwd, fstatSync, inodeOf, realPlace, statusAt } from './disk.ts';
import { pathIn, type NamedFile } from './fs-functions.ts';

export class OpenFiles {
  readonly #files = new Map<number, Required<NamedFile>>();

  opened(descriptor: number, path: string, access: Access): void {
    this.#files.set(descriptor, {
      // Most files are only read, and finding the real path costs more than opening them.
      path: access === 'read' ? absolute(path) : realPlace(path, true),
      access: access === 'create' ? 'write' : access,
    });
  }

  closed(descriptor: number): undefined {
    this.#files.delete(descriptor);
  }

  moved(from: string, to: string): void {
    if (this.#files.size === 0) return;
    const [source, target] = [realPlace(from, false), realPlace(to, false)];
    for (const file of this.#files.values()) {
      const path = resolve(cwd(), file.path);
      if (liesIn(source, path)) file.path = target + path.slice(source.length);
    }
  }

  /** The file that an argument names. Nothing for a pipe, a socket or a file that has been removed. */
  named(value: unknown): NamedFile | undefined {
    const path = pathIn(value);
    if (path !== undefined) return { path };
    const descriptor = isRecord(value) ? value['fd'] : value;
    const file = typeof descriptor === 'number' ? this.#files.get(descriptor) : undefined;
    return file && isOpenAt(descriptor as number, file.path) ? file : undefined;
  }
}

function isOpenAt(descriptor: number, path: string): boolean {
  const status = statusAt(path, true);
  try {
    return !!status && inodeOf(status) === inodeOf(fstatSync(descriptor, { bigint: true }));
  } catch {
    // The descriptor has been closed, and the call will say so.
    return false;
  }
}
