// Type tests under every command, on both kinds of TypeScript. They need no browser, but share its installs.
import { describe, expect, test } from 'vitest';
import type { MutateAnswer } from '../../src/commands/mutate.ts';
import { TYPED, typedProject } from '../support/typed.ts';
import { INSTALL } from './subject.ts';

describe(`on ${INSTALL}`, () => {
  test('a fix of types alone is caught by a type test, and blind under one that passes on both', async () => {
    const project = typedProject(INSTALL, { 'src/id.ts': TYPED.wide, 'test/id.test-d.ts': null });
    project.write({ 'src/id.ts': TYPED.exact, 'test/id.test-d.ts': TYPED.typeTest });
    expect(await project.json('verify')).toMatchObject({
      verdict: 'caught',
      tests: [
        { name: ['id', 'keeps the type'], verdict: 'caught', evidence: 'type', changed: true },
        { name: ['id', 'is a function'], verdict: 'non-discriminating' },
      ],
    });
    project.write({ 'test/id.test-d.ts': TYPED.typeTest.replace('toEqualTypeOf<string>', 'not.toBeAny') });
    expect(await project.json('verify')).toMatchObject({ verdict: 'blind' });
    // The compiler checks nothing under this config, and Vitest passes each test.
    project.git('stash', '--include-untracked');
    project.commit('Break the config', {
      'tsconfig.json': { compilerOptions: { ...TYPED.options, moduleResolution: 'node16' } },
    });
    project.git('stash', 'pop');
    expect(await project.json('verify')).toMatchObject({ verdict: 'inconclusive' });
  });

  test('a named defect may name a type test', async () => {
    const defect = (id: string, name: string) => ({
      id,
      defect: 'The type is lost.',
      test: { file: 'test/id.test-d.ts', name: ['id', name] },
      mutation: { file: 'src/id.ts', old: '): T =>', new: '): unknown =>' },
    });
    const project = typedProject(INSTALL, {
      'test/id.defects.json': {
        defects: [defect('A', 'keeps the type'), defect('B', 'is a function')],
      },
    });
    const before = project.snapshot();
    const { defects } = await project.json<{ defects: { id: string; state: string }[] }>('prove');
    expect(defects.map(({ id, state }) => `${id} ${state}`).toSorted()).toEqual(['A detected', 'B survived']);
    expect(project.snapshot()).toEqual(before);
  });

  test('a type test kills a mutant, and a survivor that does not type-check is marked and last', async () => {
    const project = typedProject(INSTALL, {
      'src/box.ts': `export const kind = () => 'box' as const;
export const size = (): { width: number } => ({ width: 2 });
export const part = () => ({ depth: 3 });
export const label = (): string => 'big';
`,
      'src/user.ts': `import { part } from './box';\nexport type Depth = NonNullable<ReturnType<typeof part>>['depth'];\n`,
      'test/box.test-d.ts': `import { expectTypeOf, test } from 'vitest';
import { kind } from '../src/box';
test('is a box', () => { expectTypeOf(kind()).toEqualTypeOf<'box'>(); });
`,
      'test/box.test.ts': `import { test } from 'vitest';
import { kind, label, part, size } from '../src/box';
test('runs', () => void [kind(), size(), part(), label()]);
`,
    });
    const rows = async (): Promise<string[]> => {
      const { mutants } = await project.json<MutateAnswer>('mutate', 'src/box.ts');
      return mutants
        .filter(({ operator }) => operator !== 'arrow-function')
        .map(({ line, state, typeError }) => `${line} ${state}${typeError ? ' typeError' : ''}`);
    };
    const before = project.snapshot();
    expect(await rows()).toEqual(['1 killed', '4 survived', '2 survived typeError', '3 survived typeError']);
    expect(project.snapshot()).toEqual(before);
    project.write({ 'src/user.ts': 'export {};\n' });
    expect(await rows()).toEqual(['1 killed', '3 survived', '4 survived', '2 survived typeError']);
  });

  test('an error in the source, a config of another name and a missing compiler are all noticed', async () => {
    const project = typedProject(INSTALL, {
      'package.json': {
        type: 'module',
        scripts: { test: 'vitest run --typecheck.enabled --typecheck.only --typecheck.tsconfig types.json' },
      },
      'types.json': { extends: './loose.json' },
      'loose.json': { compilerOptions: { ...TYPED.options, strict: false } },
      'src/other.ts': 'export const other: string = null;\n',
    });
    expect(await project.json('run')).toMatchObject({ exit: 0, counts: { states: { passed: 2 } } });
    project.write({ 'loose.json': { compilerOptions: TYPED.options } });
    expect(await project.json('run')).toMatchObject({
      exit: 1,
      problems: [{ reason: expect.stringContaining('src/other.ts:1 has a type error') }],
    });
    project.write({ 'node_modules/typescript': null });
    expect(await project.json('run')).toMatchObject({
      exit: 1,
      problems: [
        { reason: expect.stringContaining('the package typescript, which is not installed') },
        { kind: 'no-tests' },
      ],
    });
  });
});
