import type { VerifyAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import { createProject, type Project, type ProjectOptions } from '../support/project.ts';

export const BROKEN = 'export function fee(items) {\n  return items >= 10 ? 0 : 5;\n}\n';
export const FIXED = BROKEN.replace('>=', '>');

export const GUARD = "test('guard', () => expect(fee(1)).toBe(5));";
export const STRONG = "test('strong', () => expect(fee(10)).toBe(5));";
export const WEAK = "test('weak', () => expect(fee(10)).toBeDefined());";

/** A test file in `test/` that imports `fee`. */
export function testFile(...lines: string[]): string {
  const head = [
    "import { beforeEach, describe, expect, test } from 'vitest';",
    "import { fee } from '../src/fee.js';",
  ];
  return `${[...head, ...lines].join('\n')}\n`;
}

/** A project whose last commit fixes the fee. */
export function fixedShop(before: Files, fix: Files, options?: ProjectOptions): Project {
  const project = createProject({ 'src/fee.js': BROKEN, ...before }, options);
  project.commit('fix: charge for ten items', { 'src/fee.js': FIXED, ...fix });
  return project;
}

/** Each test's verdict and reason code, by its title, or by its file if it has none. */
export function verdicts({ tests }: VerifyAnswer): Record<string, string> {
  return Object.fromEntries(
    tests.map(({ file, name, verdict, reasonCode, bridged }) => [
      name.at(-1) ?? file,
      `${verdict} ${reasonCode}${bridged ? ' bridged' : ''}`,
    ]),
  );
}
