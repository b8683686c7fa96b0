import { test } from 'vitest';

export const IS_WINDOWS = process.platform === 'win32';

/** A test of what Windows does not have: sh and its programs, signals, file modes, or links to files. */
export const posixTest = test.skipIf(IS_WINDOWS);

/** The variables that name the temporary folder, on each system. */
export function temporaryFolderAt(path: string): Record<string, string> {
  return { TMPDIR: path, ...(IS_WINDOWS && { TEMP: path, TMP: path }) };
}
