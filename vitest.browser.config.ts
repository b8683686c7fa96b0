// The tests that need Chromium.
import { defineConfig } from 'vitest/config';
import { COMMON } from './vitest.config.ts';

export default defineConfig({
  test: { ...COMMON, include: ['test/browser/*.test.ts'], exclude: [], testTimeout: 360_000 },
});
