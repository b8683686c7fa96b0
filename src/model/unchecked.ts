// What can fail a workspace's own test script and is not in Redproof's answer, and the words for that.
import type { Warning } from './warning.ts';

export const UNCHECKED = [
  'coverage-thresholds',
  'obsolete-snapshots',
  'obsolete-snapshots-in-ci',
  'global-teardown',
  'shared-process',
  'shared-modules',
] as const;

export type Unchecked = (typeof UNCHECKED)[number];

const WHAT: Record<Unchecked, string> = {
  'coverage-thresholds': 'its coverage thresholds',
  'obsolete-snapshots': 'obsolete snapshots',
  'obsolete-snapshots-in-ci': 'obsolete snapshots, which count under CI',
  'global-teardown': 'whether its global teardown fails',
  'shared-process':
    'whether one test file breaks another, since its config lets them share a process and each ran in its own',
  'shared-modules':
    'whether one test file breaks another in the process that they share, unless every file was run since the last edit',
};

export function uncheckedWarning(workspace: string, unchecked: readonly Unchecked[]): Warning {
  return {
    kind: 'not-checked',
    reason: `Not checked in workspace ${workspace}: ${unchecked.map((code) => WHAT[code]).join('; ')}.`,
    next: "Run the workspace's own test script to check that.",
  };
}
