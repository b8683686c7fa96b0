// Writes the canaries of a runner whose tests are ES modules with `node:assert`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { link } from '../../project/links.ts';
import type { Canary } from '../contract.ts';

/** A test that passes while `value` is 1, with the outcome that it has when `value` is 2. */
export type CanaryRow = [name: string | string[], code: string, outcome: string];

const IMPORTS = `import assert from 'node:assert';
import { createRequire } from 'node:module';
import { invariant, value } from './source.js';
const check = () => assert.equal(value, 1);
const wait = () => new Promise((resolve) => setTimeout(resolve, value === 1 ? 0 : 50));
`;

/** The module that the canaries test. Their mutation turns `value` from 1 to 2. */
export const canarySource = (value: number): string => `import assert from 'node:assert';
export const value = ${value};
export const invariant = () => assert.ok(value === 1);
`;

const COMMON_FAILURES: CanaryRow[] = [
  ['pass', `test('pass', () => {})`, 'passed'],
  ['assert', `test('assert', check)`, 'assertion'],
  ['invariant', `test('invariant', () => { invariant(); })`, 'exception'],
  ['throw', `test('throw', () => { if (value !== 1) throw new TypeError(); })`, 'exception'],
];

const REQUIRED = `test('require', () => { assert.equal(createRequire(import.meta.url)('./native.cjs'), 1); })`;

export interface CanaryTests {
  /** Gives a test file `test`, `describe` and the hooks. */
  header: string;
  /** The names of the hooks. */
  hooks: string[];
  /** The failures that are particular to the runner. */
  failures: CanaryRow[];
  /** A test whose assertion fails after its end. Absent if the runner never sees that. */
  late?: string;
}

export function writeCanaryProject(folder: string, { header, hooks, failures, late }: CanaryTests): Canary[] {
  const write = (name: string, text: string): void => writeFileSync(join(folder, name), text);
  write('package.json', '{ "type": "module" }');
  write('source.js', canarySource(1));
  write('native.cjs', 'module.exports = 1;');
  const check = (
    title: string,
    rows: CanaryRow[],
    mutation = { file: 'source.js', text: canarySource(2) },
  ): Canary => {
    const file = `${title}.test.js`;
    write(file, `${header}\n${IMPORTS}${rows.map(([, code]) => `${code};\n`).join('')}`);
    const outcomes = Object.fromEntries(
      rows.map(([name, , outcome]) => [[name].flat().join(' > '), outcome]),
    );
    return { file, mutation, outcomes };
  };
  return [
    check('failures', [...COMMON_FAILURES, ...failures, ...hooks.map(withHook)]),
    ...(late ? [check('unhandled', [['late', late, 'unhandled']])] : []),
    check('load', [['load', `invariant(); test('load', () => {})`, 'load-failed']]),
    check('exit', [['exit', `test('exit', () => { if (value !== 1) process.exit(0); })`, 'crashed']]),
    check('native', [['require', REQUIRED, 'assertion']], {
      file: 'native.cjs',
      text: 'module.exports = 2;',
    }),
  ];
}

function withHook(hook: string): CanaryRow {
  return [
    [hook, 'test'],
    `describe('${hook}', () => { ${hook}(check); test('test', () => {}); })`,
    'hook-failed',
  ];
}

/** Makes the project's own runner the package of that name in the canaries' folder. */
export function linkRunner(folder: string, name: string, install: string): void {
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  link(install, join(folder, 'node_modules', name));
}
