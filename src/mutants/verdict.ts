// Decides a mutant's state from its results in all test files. `judge/mutant.ts` decides each of those results.
import type { MutantFileResult } from '../judge/mutant.ts';
import { refusedInWords } from '../model/guard.ts';
import { clipReason } from '../model/reason.ts';
import type { CoverageIndex, MutantCoverage } from './coverage.ts';
import { probeComparesValues } from './instrumented-source.ts';
import type { Mutant } from './mutant.ts';
import type { OperatorName } from './operators/index.ts';
import { mutantReason, type MutantReasonCode } from './reasons.ts';
import type { MutantResult } from './result.ts';
import type { MutantStore } from './store.ts';

const MOST_REACHING_TESTS_LISTED = 5;
/** These operators change which way the code goes, so their survivors most often lack an input. */
const BRANCHING_OPERATORS = new Set<OperatorName>([
  'equality',
  'conditional',
  'logical',
  'optional-chaining',
  'regex',
]);

/** `detail` is a sentence to add to the words of the reason. */
type Verdict = Partial<MutantResult> &
  Pick<MutantResult, 'state'> & { reasonCode: MutantReasonCode; detail?: string };

/**
 * The rule for a mutant's state. The first of these that applies decides:
 *
 * 1. `ignored`: the user excluded the mutant, or its code only logs.
 * 2. `killed` or `timeout`: some test file noticed the mutant.
 * 3. `error`: some test that might have noticed the mutant gave no usable result.
 * 4. `not-reached` if no test executes the mutated code, and otherwise `survived`.
 *
 * `whyTestsCannotRun` is given if the project has tests that Redproof could not list or run.
 */
export function resultOf(
  mutant: Mutant,
  mutantStore: MutantStore,
  coverageIndex: CoverageIndex,
  whyTestsCannotRun?: string,
): MutantResult {
  const { id, file, line, column, old, text, operator, ignored } = mutant;
  const about = { id, file, line, column, old, new: text, operator, function: mutant.function };
  if (ignored)
    return { ...about, state: 'ignored', reasonCode: ignored.code, reason: clipReason(ignored.reason) };
  const { detail, ...verdict } =
    killedOrTimedOut(mutant, mutantStore) ??
    errorIfEvidenceIsIncomplete(mutant, mutantStore, coverageIndex, whyTestsCannotRun) ??
    survivedOrNotReached(mutant, coverageIndex.of(mutant).coverages);
  return { ...about, ...verdict, reason: mutantReason(verdict.reasonCode, detail) };
}

/** One test file that noticed the mutant is enough. A failed assertion is preferred, as the strongest evidence. */
function killedOrTimedOut(mutant: Mutant, mutantStore: MutantStore): Verdict | undefined {
  const verdicts = mutantStore.fileStates.flatMap((fileState): Verdict[] => {
    const found = mutantStore.fileResult(mutant, fileState);
    if (found?.kind !== 'killed' && found?.kind !== 'timeout') return [];
    const { workspace, project, file } = fileState;
    const test = { workspace, project, file, ...(found.test ?? { name: [], occurrence: 1 }) };
    if (found.kind === 'timeout') return [{ state: 'timeout', reasonCode: 'endless', test }];
    return [
      { state: 'killed', reasonCode: found.evidence, evidence: found.evidence, test, failure: found.failure },
    ];
  });
  return verdicts.find(({ evidence }) => evidence === 'assertion') ?? verdicts[0];
}

/** That no test noticed the mutant counts only if every test that could notice it ran with it and passed. */
function errorIfEvidenceIsIncomplete(
  mutant: Mutant,
  mutantStore: MutantStore,
  coverageIndex: CoverageIndex,
  whyTestsCannotRun: string | undefined,
): Verdict | undefined {
  const { coverages, needProbeRun } = coverageIndex.of(mutant);
  const error = (reasonCode: MutantReasonCode, detail?: string): Verdict => ({
    state: 'error',
    reasonCode,
    undecided: reasonCode,
    detail,
  });
  if (needProbeRun.length > 0 || untriedTestFiles(mutant, coverages, mutantStore).length > 0)
    return error('not-tried');
  const failed = coverages
    .map(({ fileState }) => mutantStore.fileResult(mutant, fileState))
    .find((found): found is MutantFileResult & { kind: 'error' } => found?.kind === 'error');
  if (failed?.steps !== undefined)
    return { ...error(failed.code, `It was stopped after ${failed.steps} steps.`), steps: failed.steps };
  if (failed) return error(failed.code, failed.refused ? refusedInWords(failed.refused) : failed.detail);
  const red = coverages.find(
    ({ reach, reached }) =>
      reach.broken !== undefined || reached.some((test) => reach.tests[test]?.state === 'red'),
  );
  if (red) return error('red-test', `Mend ${red.fileState.file} first.`);
  if (coverages.some(({ reach }) => reach.unmutated.includes(mutant.file))) return error('ran-unmutated');
  return whyTestsCannotRun === undefined ? undefined : error('cannot-run', whyTestsCannotRun);
}

/** For a mutant that no test noticed although the evidence is complete. Also says what the tests lack. */
function survivedOrNotReached(mutant: Mutant, coverages: readonly MutantCoverage[]): Verdict {
  const traced = coverages.filter(({ isReachUnknown }) => !isReachUnknown);
  const reachingTests = traced.flatMap(({ fileState, reach, reached }) =>
    reached.map((test) => ({ file: fileState.file, name: reach.tests[test]?.name ?? [] })),
  );
  if (reachingTests.length === 0 && traced.length < coverages.length)
    return { state: 'survived', reasonCode: 'reach-unknown' };
  if (reachingTests.length === 0) return { state: 'not-reached', reasonCode: 'not-reached', missing: 'test' };
  const mayDiffer = traced.some(({ infected }) => infected.length > 0);
  const lacksInput = !mayDiffer || (!probeComparesValues(mutant) && BRANCHING_OPERATORS.has(mutant.operator));
  return {
    state: 'survived',
    reasonCode: !mayDiffer ? 'same-value' : lacksInput ? 'needs-input' : 'needs-assertion',
    missing: lacksInput ? 'input' : 'assertion',
    reachedBy: reachingTests.slice(0, MOST_REACHING_TESTS_LISTED),
    reachedByCount: reachingTests.length,
  };
}

/**
 * The test files that could notice a mutant and have no result for it yet. A test can notice a mutant only
 * if it passes without the mutant, and either the mutated code may give it another value or its runner
 * checks types. So a mutant that gives the original's value in every test survives without a run.
 */
export function untriedTestFiles(
  mutant: Mutant,
  coverages: readonly MutantCoverage[],
  mutantStore: MutantStore,
): MutantCoverage[] {
  return coverages.filter(
    ({ fileState, reach, infected }) =>
      reach.broken === undefined &&
      (reach.checksTypes
        ? reach.tests.some(({ state }) => state === 'passed')
        : infected.some((test) => reach.tests[test]?.state === 'passed')) &&
      !mutantStore.fileResult(mutant, fileState),
  );
}

/** Whether the mutant's state is final, whatever the untried test files would do. */
export function needsNoFurtherRun(mutant: Mutant, mutantStore: MutantStore): boolean {
  return mutant.ignored !== undefined || killedOrTimedOut(mutant, mutantStore) !== undefined;
}
