// Writes the files of Jest's transform cache at a small part of the cost.
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { intercept } from '../../../runtime/intercept.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';

// Taken before they are traced, or replaced by a test.
const [exists, rename, write] = [existsSync, renameSync, writeFileSync];
const { pid } = process;

/**
 * `library` is the `write-file-atomic` with which Jest fills its cache. For each file it makes a dozen calls
 * that are traced, and adds and removes signal handlers, which the scrub watches.
 */
export function simplifyCacheWrites(library: object, cacheFolder: string, recorder: Recorder): void {
  intercept(library, 'sync', (args, call) => {
    const [path, text] = args as [string, string];
    if (!path.startsWith(cacheFolder)) return call(args);
    return recorder.unrecorded(() => {
      write(`${path}.${pid}`, text);
      try {
        rename(`${path}.${pid}`, path);
      } catch (error) {
        // Windows replaces no file that another worker is reading. That file has the same text.
        if (!exists(path)) throw error;
      }
    });
  });
}
