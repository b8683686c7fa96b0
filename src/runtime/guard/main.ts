// Installs the guard. Every test process loads this first, and so does each Node child and thread of a guarded run.
import { syncBuiltinESMExports } from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { emit } from '../events.ts';
import { intercept } from '../intercept.ts';
import { system } from '../../process/ownership.ts';
import { hidePreload } from '../trace/preload-option.ts';
import { guardDiagnostics } from './diagnostics.ts';
import { guardFiles } from './files.ts';
import { Guard } from './guard.ts';
import { guardPrograms } from './programs.ts';
import type { GuardSetup } from './rules-file.ts';
import { guardSignals } from './signals.ts';
import { guardSockets } from './sockets.ts';

export function start(setup: GuardSetup, preload: string): void {
  hidePreload(preload);
  const guard = new Guard(setup, preload);
  system.beginAsOwned(guard.isTestProcess && isMainThread ? () => emit({ type: 'signalling' }) : undefined);
  guardFiles(guard);
  guardDiagnostics(guard);
  guardPrograms(guard);
  guardSignals(guard);
  guardSockets(guard);
  intercept(process, 'dlopen', (args, call) => {
    guard.hasAddon ||=
      setup.runnerFiles === undefined || !new RegExp(setup.runnerFiles).test(String(args[1]));
    return call(args);
  });
  syncBuiltinESMExports();
}
