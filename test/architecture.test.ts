import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parseSync, Visitor } from 'oxc-parser';
import { expect, test } from 'vitest';

/** From the top down. Folders in one row stand side by side, and none of them imports another. */
const LAYERS = [
  ['index.ts'],
  ['cli'],
  ['agents', 'lsp'],
  ['report'],
  ['commands'],
  ['daemon'],
  ['review'],
  ['defects', 'fixes', 'mutants'],
  ['definitions'],
  ['freshness'],
  ['experiment'],
  ['runners'],
  ['runtime'],
  ['roles'],
  ['source'],
  ['store'],
  ['project'],
  ['process'],
  ['judge'],
  ['model'],
];

/** Bun alone is also the name of a package manager. */
const RUNNER_NAME = /vitest|jest|node[:_-]?test|mocha|bun[: ]test/i;

/** `test-side.ts` knows the names that people give their set-up files, and nothing of a runner itself. */
const MAY_NAME_RUNNERS = /^(?:runners\/|runtime\/|model\/test-side\.ts$)/;

const folderOf = (file: string): string => file.split('/')[0] ?? file;
const layerOf = (file: string): number => LAYERS.findIndex((row) => row.includes(folderOf(file)));

/** A runner's `worker/` loads in test processes, so beside itself it imports only `runtime/` and what lies below. */
function mayImport(file: string, target: string): boolean {
  const worker = /^runners\/[^/]+\/worker\//.exec(file)?.[0];
  const isBeside = worker ? target.startsWith(worker) : folderOf(target) === folderOf(file);
  return isBeside || layerOf(target) > layerOf(file);
}

/** What a file, named relative to `src`, does against the rules. */
function breaches(file: string, text: string): string[] {
  if (layerOf(file) === -1) return [`${file} lies in a folder that has no layer`];
  const { imports, words } = read(file, text);
  const upward = imports
    .filter((specifier) => specifier.startsWith('.'))
    .map((specifier) => posix.join(posix.dirname(file), specifier))
    .filter((target) => target !== '../package.json' && !mayImport(file, target));
  const names = MAY_NAME_RUNNERS.test(file) ? [] : words.flatMap((word) => RUNNER_NAME.exec(word)?.[0] ?? []);
  return [
    ...upward.map((target) => `${file} imports ${target}`),
    ...[...new Set(names)].map((name) => `${file} names ${name}`),
  ];
}

function read(file: string, text: string): { imports: string[]; words: string[] } {
  const imports: string[] = [];
  const words: string[] = [];
  const addImport = ({ source }: { source: object | null }): void => {
    if (source && 'value' in source) imports.push(String(source.value));
  };
  new Visitor({
    ImportDeclaration: addImport,
    ImportExpression: addImport,
    ExportAllDeclaration: addImport,
    ExportNamedDeclaration: addImport,
    TSImportType: addImport,
    Identifier: ({ name }) => void words.push(name),
    Literal: ({ raw }) => void words.push(raw ?? ''),
    TemplateElement: ({ value }) => void words.push(value.raw),
  }).visit(parseSync(file, text).program);
  return { imports, words };
}

test('imports point down, and only runners/ and runtime/ name a runner', () => {
  const source = join(import.meta.dirname, '../src');
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => /\.[cm]?[jt]s$/.test(file));
  expect(files).toContain('cli/main.ts');
  expect(files.flatMap((file) => breaches(file, readFileSync(join(source, file), 'utf8')))).toEqual([]);
});

test.each([
  ['model/a.ts', `import type { A } from '../project/a.ts';`, 'imports project/a.ts'],
  ['fixes/a.ts', `export * from '../defects/a.ts';`, 'imports defects/a.ts'],
  ['report/a.ts', `await import('../cli/a.ts');`, 'imports cli/a.ts'],
  ['source/a.ts', `type A = import('../runners/a.ts').A;`, 'imports runners/a.ts'],
  ['experiment/a.ts', `if (runner === 'jest') stop();`, 'names jest'],
  ['runners/jest/worker/a.ts', `import '../executor/a.ts';`, 'imports runners/jest/executor/a.ts'],
  ['judge/a.ts', `import '../project/a.ts';`, 'imports project/a.ts'],
  ['util/a.ts', '', 'lies in a folder that has no layer'],
])('the check rejects %s with %s', (file, text, breach) => {
  expect(breaches(file, text)).toEqual([`${file} ${breach}`]);
});
