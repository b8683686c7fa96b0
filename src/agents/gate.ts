// Decides whether a coding agent may stop: the tests must pass and every named defect must be
// detected.
import { contextOf, type CommonOptions } from '../commands/shared/context.ts';
import { defects } from '../commands/defects.ts';
import type { FailOnFinding } from '../commands/shared/fail-on.ts';
import { askDaemon } from '../commands/shared/hand-over.ts';
import type { ResultsData } from '../commands/shared/results.ts';
import { summary } from '../commands/status.ts';
import { DEFAULT_WAIT_S, wait } from '../commands/wait.ts';
import { clipReason } from '../model/reason.ts';
import { orRefusal, Refusal, refusalOf } from '../model/refusal.ts';
import { failureLine } from '../report/failure-line.ts';
import { counted, safeLine } from '../report/words.ts';

const MOST_LINES = 8;

export const MEND_THE_CODE =
  'Mend the code, or the test if the new behaviour is intended. `redproof why TEST_FILE` shows what the test printed.';

/**
 * Less than the 240 seconds that `init` gives the hook, because a hook that is killed for being
 * slow does not block the agent.
 */
const GATE_LIMIT_MS = 220_000;

/**
 * Lists the reasons why the agent's work is not done. If an error prevents the check, that error is
 * listed as the reason.
 */
export async function gateFindings(
  options: CommonOptions,
  failOn: readonly FailOnFinding[],
): Promise<string[]> {
  const signal = AbortSignal.timeout(GATE_LIMIT_MS);
  try {
    return await (failOn.length > 0
      ? checkFindings({ ...options, signal }, failOn)
      : findingsOf({ ...options, signal }));
  } catch (error) {
    const { message, next } = refusalOf(error);
    const cause = signal.aborted ? ['No answer came in time.', 'Run `redproof check`.'] : [message, next];
    return ['It is not known whether the tests pass.', ...cause.map((line) => safeLine(clipReason(line)))];
  }
}

/** Does the work of `check`, which includes running the tests and proving the named defects. */
async function checkFindings(options: CommonOptions, failOn: readonly FailOnFinding[]): Promise<string[]> {
  const [{ check }, { checkGates }, { briefCheck }] = await Promise.all([
    import('../commands/check.ts'),
    import('../commands/shared/gates.ts'),
    import('../report/brief.ts'),
  ]);
  const report = await check({ ...options, hunks: failOn.includes('loose') });
  if (!checkGates(report, failOn)) return [];
  const { headline, findings, next } = briefCheck(report);
  // What blocks the agent comes first. A mutant that no test reaches counts as a survivor.
  const blocks = (kind: string): boolean =>
    failOn.some((finding) => finding === (kind === 'not-reached' ? 'survived' : kind));
  const lines = findings
    .toSorted((a, b) => Number(blocks(b.kind)) - Number(blocks(a.kind)))
    .slice(0, MOST_LINES)
    .map(({ kind, id, text }) => `${kind}${id ? ` ${id}` : ''}: ${text}`);
  return [headline, ...lines, `Next: ${next ?? 'Run `redproof check`.'}`].map((line) =>
    safeLine(clipReason(line)),
  );
}

/** Waits for the daemon to finish its work. Without a daemon, the stored results are used. */
async function findingsOf(options: CommonOptions): Promise<string[]> {
  const waited = await orRefusal(wait(options));
  const findings = resultFindings(waited instanceof Refusal ? await summary(options) : waited);
  if (findings.length > 0) return findings;

  const withWaitLimit = { ...options, signal: AbortSignal.timeout(DEFAULT_WAIT_S * 1_000) };
  await askDaemon('idle', {}, contextOf(withWaitLimit)).catch(() => undefined);
  const named = await orRefusal(defects(options));
  if (named instanceof Refusal) {
    if (named.code === 'no-definitions') return [];
    throw named;
  }
  if (named.verified || named.total === 0) return [];
  const unproven = named.defects.filter(
    ({ state, freshness }) => state !== 'detected' || freshness !== 'current',
  );
  return [
    'Not every named defect is detected; `redproof prove` says more.',
    ...unproven
      .slice(0, MOST_LINES)
      .map(({ id, state, freshness, reason }) =>
        safeLine(freshness === 'stale' ? `${id}: its evidence is stale.` : `${id} is ${state}: ${reason}`),
      ),
  ];
}

export function resultFindings({
  gates,
  failures,
  notCurrent,
  problems,
  leftOut,
  daemon,
}: ResultsData): string[] {
  if (!gates) return [];
  const [failed, open] = [failures.length + leftOut.failures, notCurrent.length + leftOut.notCurrent];
  const findings = [
    ...(failed > 0 ? [`${counted(failed, 'test fails', 'tests fail')}.`] : []),
    ...failures.slice(0, MOST_LINES).map((failure) => `✗ ${failureLine(failure)}`),
    ...(failed > 0 ? [`Next: ${MEND_THE_CODE}`] : []),
    ...(open > 0
      ? [
          `${counted(open, 'test file has', 'test files have')} no current result. Run \`redproof ${daemon ? 'wait' : 'run'}\`.`,
        ]
      : []),
    ...problems.slice(0, MOST_LINES).map(({ reason, next }) => safeLine(`${reason.slice(0, 300)} ${next}`)),
  ];
  return findings.length > 0 ? findings : ['Not every test has run to its end. Run `redproof run`.'];
}
