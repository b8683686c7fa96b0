// Detects a run that wanted a file whose content was never fetched.
import { posix } from 'node:path';
import type { RunFacts } from '../../model/facts.ts';
import type { LackingFile } from './checkout.ts';

/** `lacking` has root-relative paths. A listing of its folder counts, and so does its name in a command. */
export function lackingUsedBy({ inputs }: RunFacts, lacking: readonly LackingFile[]): LackingFile[] {
  const used = new Set([...inputs.modules, ...inputs.files, ...inputs.elsewhere, ...inputs.absent]);
  const words = inputs.commands.flat().join(' ');
  return lacking.filter(
    ({ file }) => used.has(file) || used.has(posix.dirname(file)) || words.includes(posix.basename(file)),
  );
}
