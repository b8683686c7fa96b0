// Finds the project's own Mocha.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RunnerInstall } from '../contract.ts';
import { isAtLeast, runnerPackage, versionOf } from '../shared/packages.ts';
import { asPnpInstall } from '../shared/pnp-packages.ts';
import { tooOld } from '../shared/refusals.ts';

const OLDEST = '9';

export function findInstall(workspaceFolder: string): RunnerInstall {
  const folder = runnerPackage('Mocha', 'mocha', workspaceFolder);
  const version = versionOf(folder);
  if (!isAtLeast(version, OLDEST)) throw tooOld('Mocha', version, OLDEST);
  const contents = (): string[] =>
    readdirSync(join(folder, 'lib'), { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.c?js$/.test(name))
      .toSorted()
      .map((name) => join(folder, 'lib', name));
  const install = { label: `Mocha ${version}`, folder, contents };
  return asPnpInstall(install) ?? install;
}
