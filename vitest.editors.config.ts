// The tests that need Neovim, code-server and Chromium.
import { defineConfig } from 'vitest/config';
import { COMMON } from './vitest.config.ts';

export default defineConfig({
  test: { ...COMMON, include: ['test/editors/*.check.ts'], fileParallelism: false, testTimeout: 600_000 },
});
