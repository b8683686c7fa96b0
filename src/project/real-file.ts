import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { realPath, rootRelative } from './paths.ts';

/** Where a root-relative path leads through its links, relative to a real root. Nothing if it leads nowhere. */
export function realFile(root: string, file: string): string | undefined {
  try {
    return rootRelative(root, realPath(resolve(root, file)));
  } catch {
    return undefined;
  }
}

/** What an absolute path leads to, if that is a regular file or a folder. */
export function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    const stats = statSync(path);
    return stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : undefined;
  } catch {
    return undefined;
  }
}
