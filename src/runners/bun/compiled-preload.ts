// Compiles Redproof's preload to the bytecode of the project's Bun, since parsing it takes as long as a small test file does.
import { copyFileSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildDigest, entryPath } from '../../process/entry.ts';
import { discard, rename } from '../../process/held-files.ts';
import { runToEnd } from '../../process/run-to-end.ts';
import { lastingCache } from '../../process/user-cache.ts';
import { digestOf } from '../../project/digests.ts';
import { COMPILED_PRELOAD } from '../../runtime/own-files.ts';
import type { SessionOptions } from '../contract.ts';

/** Bun looks for the bytecode beside the script. */
const FILES = [COMPILED_PRELOAD, `${COMPILED_PRELOAD}.jsc`];
/** Holds the digest of the files as they were compiled. With a damaged preload, a run would report no test. */
const DIGEST_FILE = 'digest';

/** The path of a compiled preload in the folder `scratch`, or that of the plain one if none can be made. */
export async function compiledPreload(options: SessionOptions, scratch: string): Promise<string> {
  const source = entryPath('bun-preload.cjs');
  const cache = lastingCache('bun', dirname(source)) ?? scratch;
  const folder = join(cache, digestOf(`${buildDigest()} ${options.install.label}`));
  try {
    if (!existsSync(folder)) await compile(options, source, folder);
    // The cache may be deleted while the session lasts.
    for (const file of FILES) copyFileSync(join(folder, file), join(scratch, file));
    if (digestOfFilesIn(scratch) === readFileSync(join(folder, DIGEST_FILE), 'utf8'))
      return join(scratch, COMPILED_PRELOAD);
  } catch {
    // The plain preload does the same, only more slowly.
  }
  // The next session compiles it again.
  discard(folder);
  return source;
}

function digestOfFilesIn(folder: string): string {
  return FILES.map((file) => digestOf(readFileSync(join(folder, file)))).join(' ');
}

/** Compiles into another folder and renames that, since another command may be compiling too. */
async function compile(
  { install, signal, limitMs }: SessionOptions,
  source: string,
  folder: string,
): Promise<void> {
  const made = mkdtempSync(`${folder}-`);
  const words = ['--bytecode', '--target=bun', '--format=cjs', `--entry-naming=${COMPILED_PRELOAD}`];
  try {
    const options = { cwd: made, env: {}, limitMs, signal, keep: [] };
    const { exitCode } = await runToEnd(
      install.program ?? '',
      ['build', ...words, '--outdir=.', source],
      options,
    );
    if (exitCode !== 0) return;
    writeFileSync(join(made, DIGEST_FILE), digestOfFilesIn(made));
    if (!existsSync(folder)) rename(made, folder);
  } finally {
    discard(made);
  }
}
