// The list of the runners that Redproof supports. Discovery and the bundler read it.
import { Refusal } from '../model/refusal.ts';
import type { Launch, Workspace } from '../model/workspace.ts';
import { bun } from './bun/index.ts';
import type { Runner } from './contract.ts';
import { jest } from './jest/index.ts';
import { mocha } from './mocha/index.ts';
import { nodeTest } from './node-test/index.ts';
import { vitest } from './vitest/index.ts';

/** Where a folder has signs of several runners, the earlier one in this list is taken. */
export const RUNNERS: readonly Runner[] = [vitest, jest, mocha, bun, nodeTest];

/** The runner that is part of Node. `node --test` starts it, and a project with no sign of another gets it. */
export const DEFAULT_RUNNER = nodeTest.name;

export function runnerNamed(name: string): Runner | undefined {
  return RUNNERS.find((runner) => runner.name === name);
}

export function runnerOf({ name, runner: first }: Workspace, launch?: Launch): Runner {
  const runner = launch?.runner ?? first;
  const found = runnerNamed(runner);
  if (found) return found;
  throw new Refusal(
    'unsupported-runner',
    `Workspace ${name} runs its tests with ${runner}, and Redproof supports ${RUNNERS.map((known) => known.name).join(', ')}.`,
    'If that was misjudged, name the runner under "workspaces" in redproof.json.',
  );
}
