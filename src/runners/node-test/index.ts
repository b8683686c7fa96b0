// Declares node:test: how a project shows that it uses it, and how its sessions open.
import { dirname } from 'node:path';
import type { Runner } from '../contract.ts';
import { borpAsNode } from './borp.ts';
import { writeCanaries } from './canaries.ts';
import { guessedLaunch } from './guessed-launch.ts';
import { missingPaths } from './script-paths.ts';

export const nodeTest: Runner = {
  name: 'node-test',
  aliases: ['node', 'node:test'],
  // `--test` may stand anywhere among Node's options, so the reader of `node` commands looks for it.
  commands: [],
  wrappers: { borp: (args) => ['node', ...borpAsNode(args)] },
  argumentsOnlyFilter: false,
  module: 'node:test',
  guessedLaunch,
  missingPaths,
  buildEntries: {
    'node-test-preload.cjs': 'src/runners/node-test/worker/main.ts',
    'node-test-worker': 'src/runners/node-test/worker/warm/main.ts',
    'node-test-global-setup': 'src/runners/node-test/worker/global-setup.ts',
  },
  // It is part of the Node that runs Redproof, so Node's version stands for its contents.
  install: () => ({
    label: `node:test ${process.versions.node}`,
    folder: dirname(process.execPath),
    contents: () => [],
  }),
  open: async (options) => (await import('./session.ts')).openSession(options),
  writeCanaries,
};
