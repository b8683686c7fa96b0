import { delimiter, dirname, join } from 'node:path';

// A runner that started Redproof leaves these, and a nested runner would take them as meant for itself.
const OUTER_RUNNER = /^(?:NODE_TEST_|VITEST_(?:POOL_ID|WORKER_ID|MODE)$|JEST_WORKER_ID$|NODE_CHANNEL_)/;

/** The environment that a package script would get in `folder`, with `layers` on top. */
export function scriptEnvironment(
  folder: string,
  ...layers: Record<string, string>[]
): Record<string, string> {
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && !OUTER_RUNNER.test(name)) env[name] = value;
  }
  const path = Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  env[path] = [...binFolders(folder), env[path] ?? ''].join(delimiter);
  for (const layer of layers) Object.assign(env, layer);
  return env;
}

function binFolders(folder: string): string[] {
  const outer = dirname(folder);
  return [join(folder, 'node_modules', '.bin'), ...(outer === folder ? [] : binFolders(outer))];
}
