// Declares `bun test`: how a project shows that it uses it, and how its sessions open.
import type { Runner } from '../contract.ts';
import { writeCanaries } from './canaries.ts';
import { findInstall } from './install.ts';

export const bun: Runner = {
  name: 'bun',
  aliases: ['bun test', 'bun:test'],
  commands: ['bun test'],
  // Bun is also a package manager, so neither its package nor its config alone shows that it runs the tests.
  sharedConfig: { name: /^bunfig\.toml$/, configuresTests: (text) => /^\s*\[test[\].]/m.test(text) },
  customConfig: /^bunfig\./,
  module: 'bun:test',
  argumentsOnlyFilter: true,
  buildEntries: { 'bun-preload.cjs': 'src/runners/bun/worker/main.ts' },
  install: findInstall,
  open: async (options) => (await import('./session.ts')).openSession(options),
  writeCanaries,
};
