import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { valueBeforeLauncher } from '../../src/freshness/check/launcher-variables.ts';
import { lendPnp, pnpFolderOf, withPnp } from '../../src/project/plug-and-play.ts';
import { folderWith } from '../support/folder.ts';

const locating = (...locations: string[]): string =>
  locations.map((location) => `"packageLocation": "${location}"`).join('\n');

test('an arm gets the packages of the working tree, and its own workspaces', () => {
  const own = ['./', './packages/a/', './.yarn/__virtual__/a-1/1/packages/a/'];
  const folder = folderWith({
    'live/.pnp.cjs': locating(...own, './.yarn/cache/b.zip/node_modules/b/', '../linked/'),
    'arms/fix/package.json': '{}',
  });
  lendPnp(join(folder, 'live'), join(folder, 'arms/fix'));
  expect(readFileSync(join(folder, 'arms/fix/.pnp.cjs'), 'utf8')).toBe(
    locating(...own, '../../live/.yarn/cache/b.zip/node_modules/b/', '../../linked/'),
  );
});

test('the options of the nearest install replace those that Yarn gave Redproof, and are no input', () => {
  const folder = folderWith({ '.pnp.cjs': '', 'a/package.json': '{}', 'other/package-lock.json': '{}' });
  const given = '--require /live/.pnp.cjs --experimental-loader file:///live/.pnp.loader.mjs --no-warnings';
  const env = withPnp({ NODE_OPTIONS: given }, pnpFolderOf(join(folder, 'a')));
  expect(env.NODE_OPTIONS).toBe(`--require ${JSON.stringify(join(folder, '.pnp.cjs'))} --no-warnings`);
  expect(valueBeforeLauncher('NODE_OPTIONS', env)).toBe('--no-warnings');
  expect(pnpFolderOf(join(folder, 'other'))).toBeUndefined();
});
