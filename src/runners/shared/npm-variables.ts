// The variables that `npm test` gives to a package's script.
import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isObject } from '../../project/json/shape.ts';
import { readManifestData } from '../../project/manifest.ts';

/** Where npm lies beside Node, on Unix and on Windows. */
const NPM_FOLDERS = ['../lib/node_modules/npm', 'node_modules/npm'];

/** Those that describe the package at or above the folder, and its script of this name. */
export function packageVariables(folder: string, script: string): Record<string, string> {
  const path = join(folder, 'package.json');
  if (!existsSync(path)) return dirname(folder) === folder ? {} : packageVariables(dirname(folder), script);
  const { name, version, config, engines, bin, scripts } = readManifestData(folder);
  const bins = typeof bin === 'string' && typeof name === 'string' ? { [posix.basename(name)]: bin } : bin;
  return Object.fromEntries([
    ...flattened('npm_package', { name, version, config, engines, json: path }),
    ...flattened('npm_package_bin', bins).map(([variable, file]) => [variable, posix.normalize(file)]),
    ...flattened('npm_lifecycle', { event: script, script: isObject(scripts) ? scripts[script] : undefined }),
  ]) as Record<string, string>;
}

/** Those that describe npm itself. A package manager that started Redproof has set its own, which stay. */
export function managerVariables(folder: string): Record<string, string> {
  if (process.env['npm_execpath'] !== undefined) return {};
  const { execPath, platform, arch } = process;
  const ofNode = { INIT_CWD: folder, NODE: execPath, npm_node_execpath: execPath, npm_command: 'test' };
  const npm = NPM_FOLDERS.map((path) => join(dirname(execPath), path)).find((path) => existsSync(path));
  if (npm === undefined) return ofNode;
  return {
    ...ofNode,
    npm_execpath: join(npm, 'bin', 'npm-cli.js'),
    npm_config_local_prefix: folder,
    npm_config_user_agent: `npm/${String(readManifestData(npm)['version'])} node/${process.version} ${platform} ${arch} workspaces/false`,
  };
}

function flattened(name: string, value: unknown): [string, string][] {
  if (value === null || value === false) return [[name, '']];
  if (typeof value === 'object')
    return Object.entries(value).flatMap(([key, inner]) => flattened(`${name}_${key}`, inner));
  return value === undefined ? [] : [[name, typeof value === 'string' ? value : JSON.stringify(value)]];
}
