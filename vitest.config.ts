import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['**/node_modules/**'],
    globalSetup: 'test/support/global-setup.ts',
    // Most of a test's time goes to waiting for the processes that it starts.
    maxWorkers: '100%',
    // Many tests start real runners, and share the machine with others that do.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
