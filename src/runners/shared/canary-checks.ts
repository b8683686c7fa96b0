// Compares what Redproof read of a canary with its known outcome, and remembers a check that agreed.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { outcomeOf, PLAIN_RULES } from '../../judge/outcome.ts';
import type { RunFacts } from '../../model/facts.ts';
import { userCacheFolder } from '../../process/user-cache.ts';

export interface CanaryRuns {
  control: RunFacts;
  mutated: RunFacts;
  /** The file that the mutation changes. */
  source: string;
}

/** How a canary's test was misread, if it was. It must pass in the control, and end as `expected` when mutated. */
export function misreadingOf(
  title: string,
  expected: string,
  { control, mutated, source }: CanaryRuns,
): { read: string; wanted: string; text: string } | undefined {
  const rules = { ...PLAIN_RULES, underTest: [source] };
  const name = { name: title.split(' > '), occurrence: 1 };
  const before = outcomeOf(control, name, rules);
  const [{ kind, error }, wanted] =
    before.kind === 'passed' ? [outcomeOf(mutated, name, rules, before.test), expected] : [before, 'passed'];
  if (kind === wanted) return undefined;
  const detail = error ? ` (${error.message.split('\n')[0]})` : '';
  return { read: kind, wanted, text: `the canary "${title}" reads as ${kind}${detail}, not as ${wanted}` };
}

/** Whether the check with this digest has agreed before, for this user. */
export function hasAgreed(digest: string): boolean {
  return existsSync(markerOf(digest));
}

export function rememberAgreement(digest: string): void {
  try {
    mkdirSync(dirname(markerOf(digest)), { recursive: true });
    writeFileSync(markerOf(digest), '');
  } catch {
    // Without a cache the canaries run again next time.
  }
}

function markerOf(digest: string): string {
  return join(userCacheFolder(), 'canaries', digest);
}
