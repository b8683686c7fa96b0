import { symlinkSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { kindOf } from './real-file.ts';

/**
 * Links a file, or a folder, which need not exist yet. Windows links a file only in Developer Mode. Without it,
 * `instead` is called if it is given.
 */
export function link(target: string, path: string, instead?: () => void): void {
  const isFile = kindOf(resolve(dirname(path), target)) === 'file';
  try {
    // Only Windows reads the type.
    symlinkSync(target, path, isFile ? 'file' : 'junction');
  } catch (error) {
    if (!instead || !isFile || (error as NodeJS.ErrnoException).code !== 'EPERM') throw error;
    instead();
  }
}
