import { dirname, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** All the built files that load in a test process lie in one folder. */
const FOLDER = dirname(fileURLToPath(import.meta.url)) + sep;
const FOLDER_URL = new URL('.', import.meta.url).href;
/** The name of the one file that lies elsewhere: the preload as a project's Bun has compiled it. */
export const COMPILED_PRELOAD = 'redproof-compiled-preload.cjs';

/** Whether a stack frame's path or URL names a file of Redproof's own. */
export function isOwnFile(file: string): boolean {
  return file.startsWith(FOLDER) || file.startsWith(FOLDER_URL) || file.endsWith(COMPILED_PRELOAD);
}
