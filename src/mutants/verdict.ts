import type { MutantFileResult } from '../judge/mutant.ts';
import type { Failure } from '../model/failure.ts';
import { refusedInWords } from '../model/guard.ts';
import type { TestFile, TestName } from '../model/identity.ts';
import { clipReason } from '../model/reason.ts';
import type { MutantCoverage, CoverageIndex } from './coverage.ts';
import type { MutantStore } from './store.ts';
import type { Mutant } from './mutant.ts';
import type { OperatorName } from './operators/index.ts';
import { isCompared } from './instrumented-source.ts';

export const MUTANT_STATES = ['survived', 'not-reached', 'killed', 'timeout', 'ignored', 'error'] as const;
export type MutantState = (typeof MUTANT_STATES)[number];

export interface MutantResult {
  id: string;
  file: string;
  line: number;
  column: number;
  /** The exact text at that place. Writing `new` there gives the mutant. */
  old: string;
  new: string;
  operator: OperatorName;
  /** Empty outside any named function. */
  function: string;
  state: MutantState;
  reasonCode: keyof typeof REASONS | NonNullable<Mutant['ignored']>['code'];
  reason: string;
  /** For the state `error`: the same as `reasonCode`. */
  undecided?: keyof typeof REASONS;
  evidence?: 'assertion' | 'exception' | 'load';
  /** The test that killed it or never ended. The name is `[]` if that was the file as a whole. */
  test?: TestFile & TestName;
  failure?: Failure;
  /** For one that survived or was not reached: what the tests lack. */
  missing?: 'input' | 'assertion' | 'test';
  /** For a survivor: the first few tests that reached it, and how many did. */
  reachedBy?: { file: string; name: string[] }[];
  reachedByCount?: number;
  /** For a survivor: its whole lines, as they are and with it. */
  lines?: { before: string[]; after: string[] };
}

const REASONS = {
  assertion: 'A test fails by an assertion.',
  exception: 'A test fails, though not by an assertion of its own.',
  load: 'A test file does not load.',
  endless: 'A test never ends, or outlasts its timeout.',
  'same-value':
    'The mutated expression has the same value as the original in every test. Add a test with an input for which they differ.',
  'needs-input':
    'The tests pass with the mutant. Add an input for which it changes the result, or an assertion on that result.',
  'needs-assertion': 'The tests execute the mutant and pass. Add an assertion on what it changes.',
  'reach-unknown':
    'The tests pass with the mutant. Whether they execute it is not known, because its file could not be traced.',
  'not-reached': 'No test executes it.',
  'red-test': 'A test that may reach it is red without it.',
  'ran-unmutated': 'A test also ran or read its file outside the test process, where it is not mutated.',
  'no-test-ran': 'No test ran with it.',
  flaky: 'A test failed with it, and then without it too. It may be flaky.',
  blocked: 'Redproof stopped it from doing harm, so the tests could not judge it.',
  'cannot-run': 'Tests that may reach it could not be run.',
  'not-tried': 'It has not been tried against every test that could notice it.',
};
const MOST_REACHING = 5;
/** These operators change which way the code goes, so their survivors most often lack an input. */
const CHOOSES = new Set<OperatorName>(['equality', 'conditional', 'logical', 'optional-chaining', 'regex']);

type Verdict = Pick<MutantResult, 'state' | 'reasonCode'> & Partial<MutantResult> & { detail?: string };

/** The test files that a mutant has still to meet. */
export function pendingOf(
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

export function isDecided(mutant: Mutant, mutantStore: MutantStore): boolean {
  return mutant.ignored !== undefined || decisive(mutant, mutantStore) !== undefined;
}

/** What the stored results say of a mutant. `hole` says why some test files are not known at all. */
export function resultOf(
  mutant: Mutant,
  mutantStore: MutantStore,
  coverages: CoverageIndex,
  hole?: string,
): MutantResult {
  const { id, file, line, column, old, text, operator, ignored } = mutant;
  const about = { id, file, line, column, old, new: text, operator, function: mutant.function };
  if (ignored)
    return { ...about, state: 'ignored', reasonCode: ignored.code, reason: clipReason(ignored.reason) };
  const { detail, ...verdict } =
    decisive(mutant, mutantStore) ?? undecided(mutant, mutantStore, coverages, hole);
  const words = REASONS[verdict.reasonCode as keyof typeof REASONS];
  return { ...about, ...verdict, reason: clipReason(detail ? `${words} ${detail}` : words) };
}

function decisive(mutant: Mutant, mutantStore: MutantStore): Verdict | undefined {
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

function undecided(
  mutant: Mutant,
  mutantStore: MutantStore,
  index: CoverageIndex,
  hole: string | undefined,
): Verdict {
  const { coverages, unknown } = index.of(mutant);
  const error = (reasonCode: keyof typeof REASONS, detail?: string): Verdict => ({
    state: 'error',
    reasonCode,
    undecided: reasonCode,
    detail,
  });
  if (unknown.length > 0 || pendingOf(mutant, coverages, mutantStore).length > 0) return error('not-tried');
  const failed = coverages
    .map(({ fileState }) => mutantStore.fileResult(mutant, fileState))
    .find((found): found is MutantFileResult & { kind: 'error' } => found?.kind === 'error');
  if (failed) return error(failed.code, failed.refused ? refusedInWords(failed.refused) : failed.detail);
  const red = coverages.find(
    ({ reach, reached }) =>
      reach.broken !== undefined || reached.some((test) => reach.tests[test]?.state === 'red'),
  );
  if (red) return error('red-test', `Mend ${red.fileState.file}.`);
  if (coverages.some(({ reach }) => reach.unmutated.includes(mutant.file))) return error('ran-unmutated');
  if (hole !== undefined) return error('cannot-run', hole);

  const traced = coverages.filter(({ isAssumed }) => !isAssumed);
  const reaching = traced.flatMap(({ fileState, reach, reached }) =>
    reached.map((test) => ({ file: fileState.file, name: reach.tests[test]?.name ?? [] })),
  );
  if (reaching.length === 0 && traced.length < coverages.length)
    return { state: 'survived', reasonCode: 'reach-unknown' };
  if (reaching.length === 0) return { state: 'not-reached', reasonCode: 'not-reached', missing: 'test' };
  const isInfected = traced.some(({ infected }) => infected.length > 0);
  const lacksInput = !isInfected || (!isCompared(mutant) && CHOOSES.has(mutant.operator));
  return {
    state: 'survived',
    reasonCode: !isInfected ? 'same-value' : lacksInput ? 'needs-input' : 'needs-assertion',
    missing: lacksInput ? 'input' : 'assertion',
    reachedBy: reaching.slice(0, MOST_REACHING),
    reachedByCount: reaching.length,
  };
}
