// The tests that run the packed product with the Windows build of Node, under Wine.
import { defineConfig } from 'vitest/config';
import { COMMON } from './vitest.config.ts';

export default defineConfig({
  test: {
    ...COMMON,
    include: ['test/windows/*.test.ts'],
    exclude: [],
    globalSetup: 'test/windows/wine/setup.ts',
    testTimeout: 600_000,
  },
});
