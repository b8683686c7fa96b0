import { delimiter, dirname, join } from 'node:path';
import { variablesOf } from '../../model/workspace.ts';
import { layered, variableIn } from '../../process/variables.ts';
import { pnpFolderOf, withPnp } from '../../project/plug-and-play.ts';
import type { SessionOptions } from '../contract.ts';
import { managerVariables, packageVariables } from './npm-variables.ts';

/** The variable that holds the name of the script. A launch sets it unless that is `test`. */
export const SCRIPT_NAME = 'npm_lifecycle_event';

/** These describe the script that started Redproof. */
const OUTER_SCRIPT = /^npm_(?:package|lifecycle)_/;

// A runner that started Redproof leaves these, and a nested runner would take them as meant for itself.
const OUTER_RUNNER = /^(?:NODE_TEST_|VITEST_(?:POOL_ID|WORKER_ID|MODE)$|JEST_WORKER_ID$|NODE_CHANNEL_)/;

/** The environment that a package script would get in `folder`, with `layers` on top. A layer removes a variable by giving it no value. */
export function scriptEnvironment(
  folder: string,
  ...layers: Record<string, string | undefined>[]
): Record<string, string> {
  const env = managerVariables(folder);
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && !OUTER_RUNNER.test(name) && !OUTER_SCRIPT.test(name)) env[name] = value;
  }
  const PATH = [...binFolders(folder), variableIn(env, 'PATH') ?? ''].join(delimiter);
  const given = layered(...layers);
  const all = layered<string | undefined>(
    env,
    { PATH },
    packageVariables(folder, given[SCRIPT_NAME] ?? 'test'),
    given,
  );
  return withPnp(setVariables(all), pnpFolderOf(folder));
}

/** Those of the variables that have a value. */
export function setVariables(variables: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

/** The environment in which a session's launch starts its runner. */
export function launchEnvironment({ root, workspace, env, launch }: SessionOptions): Record<string, string> {
  return scriptEnvironment(join(root, workspace.name), env, variablesOf(launch));
}

function binFolders(folder: string): string[] {
  const outer = dirname(folder);
  return [join(folder, 'node_modules', '.bin'), ...(outer === folder ? [] : binFolders(outer))];
}
