import { defineConfig, type TestUserConfig } from 'vitest/config';

/** Matches the full names of the tests of runners' other versions and of ts-jest, which `npm run test:versions` runs. */
export const OTHER_VERSIONS = /\b(?:vitest3|vitest5|jest29|ts-jest|Jest 27|Vitest 2)\b/;

/** The same for the tests of Mocha and Bun, which `npm run test:mocha-bun` runs. */
export const MOCHA_AND_BUN = /\b(?:mocha1[02]|bun1)\b/;

export const COMMON = {
  include: ['test/**/*.test.ts'],
  exclude: ['**/node_modules/**', 'test/browser/**', 'test/windows/**'],
  globalSetup: 'test/support/global-setup.ts',
  // Most of a test's time goes to waiting for the processes that it starts.
  maxWorkers: '100%',
  // Many tests start real runners, and share the machine with others that do.
  testTimeout: 180_000,
  hookTimeout: 180_000,
} satisfies TestUserConfig;

export default defineConfig({
  test: {
    ...COMMON,
    testNamePattern: new RegExp(`^(?!.*(?:${OTHER_VERSIONS.source}|${MOCHA_AND_BUN.source}))`, 's'),
  },
});
