// A tiny TypeScript project with a type test and an ordinary one.
import type { Files } from './folder.ts';
import type { InstallName } from './installs.ts';
import { createProject, type Project } from './project.ts';

export const TYPED = {
  exact: 'export const id = <T>(value: T): T => value;\n',
  wide: 'export const id = <T>(value: T): unknown => value;\n',
  typeTest: `import { describe, expectTypeOf, test } from 'vitest';
import { id } from '../src/id';

describe('id', () => {
  test('is a function', () => {
    expectTypeOf(id).toBeFunction();
  });
  test('keeps the type', () => {
    expectTypeOf(id('a' as string)).toEqualTypeOf<string>();
  });
});
`,
  options: {
    strict: true,
    module: 'esnext',
    moduleResolution: 'bundler',
    lib: ['es2022'],
    types: [],
    skipLibCheck: true,
  },
};

export function typedProject(runner: InstallName, files: Files = {}): Project {
  return createProject(
    {
      'package.json': { type: 'module', scripts: { test: 'vitest run --typecheck' } },
      'tsconfig.json': { compilerOptions: { ...TYPED.options, composite: true } },
      'src/id.ts': TYPED.exact,
      'test/id.test-d.ts': TYPED.typeTest,
      'test/id.test.ts': `import { expect, test } from 'vitest';
import { id } from '../src/id';
test('gives its value', () => expect(id(1)).toBe(1));
`,
      ...files,
    },
    { runner },
  );
}
