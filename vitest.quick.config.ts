// The quick tests: every test file that imports nothing with which it could start a runner or a browser.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parseSync } from 'oxc-parser';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

/** Tests start Redproof and the runners through these. `no-runner.ts` fails a quick test that finds another way. */
const STARTS_PROCESSES = new Set(['test/support/child.ts', 'test/support/installs.ts', 'playwright-core']);

function isQuick(file: string): boolean {
  const reached = new Set([file]);
  for (const module of reached) {
    if (STARTS_PROCESSES.has(module)) return false;
    if (module.startsWith('test/')) for (const imported of importsOf(module)) reached.add(imported);
  }
  return true;
}

function importsOf(file: string): string[] {
  return parseSync(file, readFileSync(file, 'utf8'))
    .module.staticImports.filter(
      ({ entries }) => entries.length === 0 || entries.some(({ isType }) => !isType),
    )
    .map(({ moduleRequest: { value } }) =>
      value.startsWith('.') ? posix.join(posix.dirname(file), value) : value,
    );
}

export default defineConfig({
  test: {
    include: globSync('test/**/*.test.ts', { ignore: ['**/node_modules/**', 'test/windows/**'] }).filter(
      isQuick,
    ),
    setupFiles: 'test/support/no-runner.ts',
    maxWorkers: '100%',
    testTimeout: 180_000,
  },
});
