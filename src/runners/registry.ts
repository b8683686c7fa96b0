import { Refusal } from '../model/refusal.ts';
import type { Workspace } from '../model/workspace.ts';
import type { Runner } from './contract.ts';
import { jest } from './jest/runner.ts';
import { nodeTest } from './node-test/runner.ts';
import { vitest } from './vitest/runner.ts';

const RUNNERS = new Map<string, Runner>([
  ['vitest', vitest],
  ['jest', jest],
  ['node-test', nodeTest],
]);

export function runnerOf({ name, runner }: Workspace): Runner {
  const found = RUNNERS.get(runner);
  if (found) return found;
  throw new Refusal(
    'unsupported-runner',
    `Workspace ${name} runs its tests with ${runner}, and Redproof supports ${[...RUNNERS.keys()].join(', ')}.`,
    'If that was misjudged, name the runner under "workspaces" in redproof.json.',
  );
}
