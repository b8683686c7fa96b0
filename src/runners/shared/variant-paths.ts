import { join } from 'node:path';
import type { Variant } from '../../model/variant.ts';

/** A variant as a test process takes it: each text with the absolute path of the file that it replaces. */
export function textsByPath(root: string, variant: Variant): [path: string, text: string][] {
  return variant.map(({ file, text }) => [join(root, file), text]);
}
