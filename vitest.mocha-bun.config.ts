// The tests of Mocha and Bun, which `npm test` leaves out.
import { defineConfig } from 'vitest/config';
import { COMMON, MOCHA_AND_BUN } from './vitest.config.ts';

export default defineConfig({ test: { ...COMMON, testNamePattern: MOCHA_AND_BUN } });
