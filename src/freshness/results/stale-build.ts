import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { BUILD_FOLDER } from '../../experiment/builds/builds.ts';
import { isTestSide } from '../../model/test-side.ts';
import type { Warning } from '../../model/warning.ts';
import { ignoredAmong } from '../../project/git/ignored.ts';
import { isUnder, staysInside } from '../../project/paths.ts';
import type { TestFileState } from './project-snapshot.ts';

const SOURCE = /(?<!\.d|\.config)\.(?:[cm]?[jt]sx?|vue|svelte)$/;

interface Build {
  /** The folder of the package that the output was built from. */
  home: string;
  /**
   * The newest of the loaded output files. The newest is used because a build may not rewrite
   * unchanged files.
   */
  output: string;
  builtAt: number;
}

/** Warns of each package whose ignored build output a test loads, and whose sources have been edited since. */
export async function staleBuilds(
  root: string,
  files: readonly string[],
  fileStates: readonly TestFileState[],
): Promise<Warning[]> {
  const groups = new Set(fileStates.flatMap(({ record }) => record?.groups ?? []));
  const loaded = new Set([...groups].flat().flatMap(({ kind, key }) => (kind === 'module' ? [key] : [])));
  const outputs = await ignoredAmong(
    root,
    [...loaded].filter((file) => staysInside(file) && BUILD_FOLDER.test(file)),
  );
  if (outputs.size === 0) return [];

  const packages = files
    .filter((file) => posix.basename(file) === 'package.json' && !BUILD_FOLDER.test(file))
    .map((file) => posix.dirname(file));
  const homeOf = (file: string): string =>
    packages.filter((folder) => isUnder(folder, file)).reduce((a, b) => (isUnder(a, b) ? b : a), '.');
  const changedAt = (file: string): number =>
    statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

  const builds = new Map<string, Build>();
  for (const output of outputs) {
    const build = { home: homeOf(output), output, builtAt: changedAt(output) };
    if (build.builtAt > (builds.get(build.home)?.builtAt ?? 0)) builds.set(build.home, build);
  }
  const warnings = [...builds.values()].map(async ({ home, output, builtAt }): Promise<Warning[]> => {
    const own = files.filter((file) => isUnder(home, file) && SOURCE.test(file) && !isTestSide(file));
    const inSrc = own.filter((file) => isUnder(posix.join(home, 'src'), file));
    const newer = (inSrc.length > 0 ? inSrc : own).filter(
      (file) => changedAt(file) > builtAt && homeOf(file) === home,
    );
    const generated = await ignoredAmong(root, newer);
    const source = newer.find((file) => !generated.has(file));
    if (source === undefined) return [];
    const reason = `Tests load the build output ${output}, which is older than ${source}.`;
    return [{ kind: 'stale-build', reason, next: 'Build again, or the tests go on testing the old code.' }];
  });
  return (await Promise.all(warnings)).flat();
}
