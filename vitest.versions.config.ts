// The tests that `npm test` leaves out: those of older and newer versions of the runners, and of ts-jest.
import { defineConfig } from 'vitest/config';
import { COMMON, OTHER_VERSIONS } from './vitest.config.ts';

export default defineConfig({ test: { ...COMMON, testNamePattern: OTHER_VERSIONS } });
