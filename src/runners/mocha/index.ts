// Declares Mocha: how a project shows that it uses it, and how its sessions open.
import type { Runner } from '../contract.ts';
import { writeCanaries } from './canaries.ts';
import { findInstall } from './install.ts';
import { tsMochaAsMocha } from './ts-mocha.ts';

export const mocha: Runner = {
  name: 'mocha',
  commands: ['mocha', '_mocha'],
  otherSubcommands: ['init'],
  wrappers: { 'ts-mocha': tsMochaAsMocha },
  package: 'mocha',
  config: /^\.mocharc\.(?:[cm]?js|ya?ml|jsonc?)$/,
  customConfig: /mocharc/,
  member: 'mocha',
  argumentsOnlyFilter: false,
  buildEntries: {
    'mocha-executor': 'src/runners/mocha/listing.ts',
    'mocha-preload.cjs': 'src/runners/mocha/worker/main.ts',
    'mocha-worker': 'src/runners/mocha/worker/warm-worker.ts',
  },
  install: findInstall,
  open: async (options) => (await import('./session.ts')).openSession(options),
  writeCanaries,
};
