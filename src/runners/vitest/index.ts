// Declares Vitest: how a project shows that it uses it, and how its sessions open.
import type { Runner } from '../contract.ts';
import { writeCanaries } from './canaries.ts';
import { findInstall } from './install.ts';

const COMMENT_LINES = /^\s*(?:\/\/.*|\/\*[^]*?\*\/)/gm;
const TEST_MEMBER = /(?:^|[{,])\s*(['"]?)test\1\s*:\s*[{\w]/m;

export const vitest: Runner = {
  name: 'vitest',
  commands: ['vitest'],
  otherSubcommands: ['bench'],
  package: 'vitest',
  config: /^vitest\.(?:config|workspace)\.(?:[cm]?[jt]s|json)$/,
  customConfig: /^vite(?:st)?\./,
  sharedConfig: {
    name: /^vite\.config\.[cm]?[jt]s$/,
    configuresTests: (text) => TEST_MEMBER.test(text.replace(COMMENT_LINES, '')),
  },
  argumentsOnlyFilter: true,
  wrappedArguments: ['--passWithNoTests'],
  buildEntries: {
    'vitest-executor': 'src/runners/vitest/executor/main.ts',
    'vitest-worker': 'src/runners/vitest/worker/main.ts',
    'vitest-page': 'src/runners/vitest/worker/page/main.ts',
    'vitest-in-thread': 'src/runners/vitest/worker/in-thread.ts',
    'vitest-slow-executor': 'src/runners/vitest/slow/main.ts',
    'vitest-slow-worker': 'src/runners/vitest/worker/slow/main.ts',
  },
  install: findInstall,
  open: async (options) =>
    (await import('../shared/executor/session.ts')).openExecutorSession('vitest-executor.js', options),
  openSlowly: async (options) =>
    (await import('../shared/executor/session-per-run.ts')).openSessionPerRun(
      'vitest-slow-executor.js',
      options,
    ),
  openReport: async (options) => (await import('./old.ts')).openOld(options),
  writeCanaries,
};
