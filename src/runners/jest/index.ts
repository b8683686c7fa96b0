// Declares Jest: how a project shows that it uses it, and how its sessions open.
import type { Runner } from '../contract.ts';
import { writeCanaries } from './canaries.ts';
import { findInstall } from './install.ts';

export const jest: Runner = {
  name: 'jest',
  commands: ['jest'],
  package: 'jest',
  config: /^jest\.config\.(?:[cm]?[jt]s|json)$/,
  customConfig: /^jest\./,
  member: 'jest',
  argumentsOnlyFilter: true,
  buildEntries: {
    'jest-executor': 'src/runners/jest/executor/main.ts',
    'jest-worker': 'src/runners/jest/worker/main.ts',
    'jest-slow-executor': 'src/runners/jest/slow/main.ts',
    'jest-slow-worker': 'src/runners/jest/worker/slow/main.ts',
  },
  install: findInstall,
  open: async (options) =>
    (await import('../shared/executor/session.ts')).openExecutorSession('jest-executor.js', options),
  openSlowly: async (options) =>
    (await import('../shared/executor/session.ts')).openExecutorSession('jest-slow-executor.js', options),
  openReport: async (options) => (await import('./old.ts')).openOld(options),
  writeCanaries,
};
