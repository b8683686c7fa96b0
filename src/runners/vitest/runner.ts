import type { Runner } from '../contract.ts';
import { openHosted } from '../hosted/session.ts';
import { writeCanaries } from './canaries.ts';
import { findInstall } from './install.ts';

export const vitest: Runner = {
  install: findInstall,
  open: async (options) =>
    options.install.needs
      ? (await import('./old.ts')).openOld(options)
      : openHosted('vitest-executor.js', options),
  writeCanaries,
};
