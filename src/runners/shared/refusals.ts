// The refusals that several runners give.
import { Refusal } from '../../model/refusal.ts';
import type { SessionOptions } from '../contract.ts';

export function configFailed({ install, workspace }: SessionOptions, cause: string): Refusal {
  return new Refusal(
    'config-failed',
    `The ${install.label} config of workspace ${workspace.name} did not load: ${cause}`,
    "Mend the config until the workspace's own test script runs.",
  );
}

export function tooOld(runner: string, version: string, oldest: string): Refusal {
  return new Refusal(
    'unsupported-version',
    `${runner} ${version} is too old for Redproof.`,
    `Use ${runner} ${oldest} or later.`,
  );
}
