import { expect, test, vi } from 'vitest';
import { contextOf } from '../../src/commands/shared/context.ts';
import { Checker, fingerprintOnDisk } from '../../src/freshness/check/checker.ts';
import { Disk } from '../../src/freshness/check/disk.ts';
import { measure, type Unmeasured } from '../../src/freshness/check/measure.ts';
import type { Doubt } from '../../src/model/record.ts';
import { UNREADABLE } from '../../src/project/digests.ts';
import { fingerprintOf } from '../../src/source/fingerprint.ts';
import { linkTo, type Files } from '../support/folder.ts';
import { createProject } from '../support/project.ts';
import { emptyMemory } from '../support/records.ts';

const MATH = 'const unit = 1;\nexport function ran() { return 2; }\nexport function idle() { return 3; }\n';
const math = (old: string, text: string): Files => ({ 'src/math.js': MATH.replace(old, text) });
const MODULE: Unmeasured = { kind: 'module', key: 'src/math.js', functions: [0] };
const GUESS: Unmeasured = { kind: 'tree', key: 'data', widened: 'unrecorded-process' };

/** The freshness of a record with one input, after an edit. */
function freshnessAfter(input: Unmeasured, edit: Files | (() => unknown), doubt?: Doubt): string {
  const project = createProject(
    {
      'redproof.json': { nonInputs: ['data/notes.txt'], inputs: { 'a.test.js': 'data/rates.txt' } },
      'src/math.js': MATH,
      'data/rates.txt': '1',
      'data/notes.txt': '1',
    },
    { runner: null },
  );
  const [context, memory] = [contextOf({ root: project.root }), emptyMemory()];
  const { disk } = new Checker(context, memory);
  const digest = measure(input, disk, context.settings);
  if (input.functions) fingerprintOnDisk(disk, input.key, digest, memory);
  if (typeof edit === 'function') edit();
  else project.write(edit);
  return new Checker(context, memory).check({ inputs: [{ ...input, digest }], doubt }).freshness;
}

test.each<[string, string, Unmeasured, Files | (() => unknown)]>([
  ['the same bytes', 'current', MODULE, math('', '')],
  ['a function that ran', 'stale', MODULE, math('2', '4')],
  ['a function that did not run', 'current', MODULE, math('3', '4')],
  ['a comment', 'current', MODULE, math('return 2', '/* Two. */ return 2')],
  [
    'a comment that a plugin may read',
    'stale',
    { ...MODULE, widened: 'comments-read' },
    math('const', '// Unit.\nconst'),
  ],
  [
    'a comment that moves a line of a stack',
    'stale',
    { ...MODULE, widened: 'stack-read' },
    math('const', '// Unit.\nconst'),
  ],
  ['a syntax error in a function that did not run', 'stale', MODULE, math('3', '+')],
  ['a module that is gone', 'stale', MODULE, { 'src/math.js': null }],
  ['a function that the record cannot name', 'stale', { ...MODULE, functions: [0, 7] }, math('3', '4')],
  ['code outside functions', 'stale', MODULE, math('1', '4')],
  ['a module that counts whole', 'stale', { kind: 'module', key: 'src/math.js' }, math('3', '4')],
  ['a file that was read', 'stale', { kind: 'file', key: 'data/rates.txt' }, { 'data/rates.txt': '2' }],
  ['a link loop where nothing was', 'stale', { kind: 'file', key: 'loop' }, { loop: linkTo('loop') }],
  [
    'a file that cannot be read',
    'unknown',
    { kind: 'file', key: 'data/rates.txt' },
    () => vi.spyOn(Disk.prototype, 'digest').mockReturnValueOnce(UNREADABLE),
  ],
  ['a listed folder', 'stale', { kind: 'folder', key: 'data' }, { 'data/new.txt': '' }],
  [
    'a name that the test made',
    'current',
    { kind: 'folder', key: 'data', own: ['new.txt'] },
    { 'data/new.txt': '' },
  ],
  ['a path that was absent', 'stale', { kind: 'entry', key: 'local.json' }, { 'local.json': '' }],
  ['an import with a new meaning', 'stale', { kind: 'import', key: 'src/math' }, { 'src/math.ts': '' }],
  ['a variable', 'stale', { kind: 'variable', key: 'SHOP_RATE' }, () => vi.stubEnv('SHOP_RATE', '2')],
  ['a declared input', 'stale', { kind: 'declared', key: 'a.test.js' }, { 'data/rates.txt': '2' }],
  ['a guessed file', 'stale', GUESS, { 'data/rates.txt': '2' }],
  ['a guessed non-input', 'current', GUESS, { 'data/notes.txt': '2' }],
  ['a recorded non-input', 'stale', { kind: 'tree', key: 'data' }, { 'data/notes.txt': '2' }],
])('checks %s', (_, freshness, input, edit) => {
  expect(freshnessAfter(input, edit)).toBe(freshness);
});

test('a record in doubt is never current', () => {
  expect(freshnessAfter(MODULE, {}, { code: 'changed-while-running' })).toBe('unknown');
});

test('one look measures each input for itself, and names what changed', () => {
  const project = createProject({ 'src/math.js': MATH, 'a.txt': '1' }, { runner: null });
  const [context, memory] = [contextOf({ root: project.root }), emptyMemory()];
  const { disk } = new Checker(context, memory);
  const inputs = [{ kind: 'file', key: 'a.txt' } as const, MODULE].map((input) => ({
    ...input,
    digest: measure(input, disk, context.settings),
  }));
  fingerprintOnDisk(disk, MODULE.key, inputs[1]!.digest, memory);
  project.write(math('2', '4'));
  expect(new Checker(context, memory).check({ inputs }).changes).toMatchObject([
    { input: { key: 'src/math.js' }, functions: ['ran'] },
  ]);
});

test('the text on disk gives no fingerprint for another digest', () => {
  const context = contextOf({ root: createProject({ 'src/math.js': MATH }, { runner: null }).root });
  expect(
    fingerprintOnDisk(new Disk(context, emptyMemory()), MODULE.key, 'older', emptyMemory()),
  ).toBeUndefined();
});

test.each([
  ['a.js', 'return /(a/;', true],
  ['a.js', 'return /a/uv;', true],
  ['a.js', 'using lock = null;', true],
  ['a.js', 'return 010;', true],
  ['a.ts', 'enum Kind { A }', true],
  ['a.ts', 'return <number>1;', true],
  ['a.ts', 'class A { constructor(private a: number) {} }', true],
  ['a.js', 'if (globalThis.a) return /(a)/;', false],
  ['a.ts', 'type A = number; return 1 as A;', false],
])('in %s, `%s` in any function concerns every loader: %s', (file, body, concerns) => {
  const outside = (text: string): unknown => fingerprintOf(file, `function idle() { ${text} }`)?.outside;
  expect(outside(body) !== outside('')).toBe(concerns);
});

test('a fingerprint that an earlier version stored is made anew', () => {
  const context = contextOf({ root: createProject({ 'src/math.js': MATH }, { runner: null }).root });
  const memory = emptyMemory();
  const disk = new Disk(context, memory);
  const digest = disk.digest(MODULE.key);
  memory.keepFingerprint(digest, { outside: 'older', imports: [], functions: [] });
  expect(fingerprintOnDisk(disk, MODULE.key, digest, memory)).toEqual(fingerprintOf(MODULE.key, MATH));
});
