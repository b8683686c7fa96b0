import { defineConfig } from 'vitest/config';

// Vitest is only the harness here, so that the benchmarks share the tiny projects of the tests.
export default defineConfig({
  test: {
    include: ['bench/*.bench.ts'],
    globalSetup: 'test/support/global-setup.ts',
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: 1_800_000,
  },
});
