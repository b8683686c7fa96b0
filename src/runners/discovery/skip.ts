// The `skip` setting, which records the suites that Redproof is known not to run.
import type { Problem } from '../../model/problem.ts';
import { covering } from '../../project/matching.ts';

/** The first entry that is one of these names of tools and scripts, or a pattern that covers one of these paths. */
export function skipEntryFor(skip: readonly string[], names: readonly string[]): string | undefined {
  return skip.find(
    (entry) =>
      names.includes(entry) || (!entry.startsWith('!') && names.some((name) => covering([entry])(name))),
  );
}

/** The entry that covers a problem. None covers a failure, or a workspace that does not load. */
export function skipEntryOf(skip: readonly string[], problem: Problem): string | undefined {
  return problem.skip === undefined ? undefined : skipEntryFor(skip, [problem.skip, problem.workspace]);
}

/** The sentence that tells how to record a suite. */
export function howToSkip(entry: string): string {
  return `To leave them out knowingly, add to redproof.json: "skip": ${JSON.stringify([entry])}`;
}
