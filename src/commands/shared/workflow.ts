// The GitHub workflow that `init` writes.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { repositoryTopOf } from '../../freshness/check/git-state.ts';
import { foldersUpFrom } from '../../freshness/record/implicit-inputs.ts';
import { rootRelative } from '../../project/paths.ts';
import type { FailOnFinding } from './fail-on.ts';

/** Where things lie in the repository. `top` is relative to the root, and the other paths to the top. */
export interface CheckoutLayout {
  top: string;
  /** The project's root. */
  folder: string;
  install: { folder: string; steps: string[] };
  /** The installed Redproof, which holds the Action. */
  action: string;
}

const BY_LOCKFILE: Record<string, string[]> = {
  'pnpm-lock.yaml': ['npm install --global corepack && corepack enable', 'pnpm install --frozen-lockfile'],
  'yarn.lock': ['npm install --global corepack && corepack enable', 'yarn install'],
  'bun.lock': ['npm install --global bun', 'bun install --frozen-lockfile'],
  'package-lock.json': ['npm ci'],
};

export function checkoutLayoutOf(root: string): CheckoutLayout {
  const topPath = repositoryTopOf(root) ?? root;
  const [top, folder] = [rootRelative(root, topPath), rootRelative(topPath, root)];
  const folders = foldersUpFrom(folder, '.');
  const has = (at: string, name: string): boolean => existsSync(join(topPath, at, name));
  const [install = { folder, steps: ['npm install'] }] = folders.flatMap((at) =>
    Object.entries(BY_LOCKFILE).flatMap(([lockfile, steps]) =>
      has(at, lockfile) ? [{ folder: at, steps }] : [],
    ),
  );
  const home = folders.find((at) => has(at, 'node_modules/redproof')) ?? install.folder;
  return { top, folder, install, action: posix.join(home, 'node_modules/redproof') };
}

export function workflowOf(
  { folder, install, action }: CheckoutLayout,
  failOn: readonly FailOnFinding[],
): string {
  const quoted = (text: string): string => (/^[\w./-]+$/.test(text) ? text : JSON.stringify(text));
  const inFolder = (at: string, indent: number): string =>
    at === '.' ? '' : `\n${' '.repeat(indent)}working-directory: ${quoted(at)}`;
  const cacheKey = `redproof-${folder === '.' ? '' : `${folder.replaceAll(/\W+/g, '-')}-`}\${{ runner.os }}-`;
  return `name: Redproof

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: ${Number.parseInt(process.versions.node, 10)}
${install.steps.map((step) => `      - run: ${step}${inFolder(install.folder, 8)}`).join('\n')}
      - uses: actions/cache@v5
        with:
          path: ${quoted(posix.join(folder, '.redproof'))}
          key: ${cacheKey}\${{ github.sha }}
          restore-keys: ${cacheKey}
      - uses: ${quoted(`./${action}`)}
        with:
          fail-on: ${[...new Set(['red', ...failOn])].join(',')}${inFolder(folder, 10)}${folder === '.' ? '' : `\n          key: ${quoted(folder)}`}
`;
}
