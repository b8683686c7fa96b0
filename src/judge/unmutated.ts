// Notices when a test may have used a source file as it is on disk, in which case its pass proves nothing.
import { posix } from 'node:path';
import type { InputRecord } from '../model/inputs.ts';

/** Programs that run or bundle source code and, not being Node, report nothing. */
const READS_SOURCE = /^(?:bunx?|deno|esbuild|swc|workerd|qjs)(?:\.exe)?$/;

/** Whether a run may have used the file's text on disk, which a mutation in memory does not change. */
export function usedUnmutated(file: string, inputs: InputRecord): boolean {
  if (inputs.elsewhere.includes(file) || inputs.files.includes(file)) return true;
  const names = inputs.commands
    .flatMap((command) => command.flatMap(wordsOf))
    .map((word) => posix.basename(word));
  return names.some((name) => name === posix.basename(file) || READS_SOURCE.test(name));
}

/** A shell's whole command line is one argument. */
function wordsOf(argument: string): string[] {
  return argument.replaceAll('\\', '/').split(/[\s"'=;|&<>()]+/);
}
