/** `red` names what gives exit code 1 anyway. The GitHub Action needs it to fail a job on nothing more. */
export const FAIL_ON_FINDINGS = [
  'blind',
  'inconclusive',
  'survived',
  'loose',
  'unexecuted',
  'kills-nothing',
  'lost-kill',
  'red',
] as const;

/** A finding that gives exit code 1 only when `--fail-on` names it. */
export type FailOnFinding = (typeof FAIL_ON_FINDINGS)[number];
