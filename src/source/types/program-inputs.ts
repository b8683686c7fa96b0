// Says what the outcome of a type check depends on.
import { dirname, join } from 'node:path';
import type { Observation } from '../../model/inputs.ts';
import { fileDigest, statusOf } from '../../project/digests.ts';
import { rootRelative, staysInside } from '../../project/paths.ts';

export interface CheckedProgram {
  /** The folder of the compiler's package. */
  compiler: string;
  config: string;
  /** The project's files in the program. */
  files: readonly string[];
}

/** Any file of a program can declare a type for all the others, and a new file can join it. */
export function inputsOfProgram({ compiler, config, files }: CheckedProgram, began: number): Observation[] {
  const top = dirname(config);
  const outside = files.map((path) => dirname(path)).filter((path) => !staysInside(rootRelative(top, path)));
  return [
    { kind: 'installed', path: join(compiler, 'package.json') },
    { kind: 'compiler-config', path: config },
    ...[...new Set([top, ...outside])].map((path): Observation => ({ kind: 'names', path, by: 'checker' })),
    ...files.map((path): Observation => {
      const [digest, status] = [fileDigest(path), statusOf(path)];
      // Nothing tells which text the checker read of a file that has changed since it began.
      const isKnown = typeof status !== 'string' && status.ctimeMs <= began;
      return { kind: 'module', path, stamp: { digest: isKnown ? digest : '', probed: false } };
    }),
  ];
}
