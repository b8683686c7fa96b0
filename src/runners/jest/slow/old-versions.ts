// Gives Jest 26 to 28 the exports of Jest 29 with which the executor loads a config and lists its files.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { folderIn, requireIn } from '../worker/internals.ts';

type Exports = Record<string, unknown>;

export function addNewerExports(install: string): void {
  const cliModule = join(folderIn(install, 'jest-cli'), 'build', 'cli', 'index.js');
  if (!existsSync(cliModule)) return;
  const [fromJest, fromCore] = [requireIn(install), requireIn(install, '@jest/core')];
  (fromJest('jest-cli') as Exports)['buildArgv'] ??= (fromJest(cliModule) as Exports)['buildArgv'];

  const runtime = fromCore('jest-runtime') as Exports;
  runtime['default'] ??= runtime;
  const transform = fromCore('@jest/transform') as Exports;
  const Transformer = transform['ScriptTransformer'] as new (config: object) => object;
  transform['createScriptTransformer'] ??= async (config: object) => new Transformer(config);
}
