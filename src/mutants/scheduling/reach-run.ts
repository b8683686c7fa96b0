// Runs a test file with probes, to learn which mutants each of its tests could notice.
import type { Target } from '../../experiment/engine.ts';
import type { RunLoop } from '../../experiment/run-loop.ts';
import type { TestedFile } from '../../experiment/tested-file.ts';
import { outcomeOf, PLAIN_RULES } from '../../judge/outcome.ts';
import { usedUnmutated } from '../../judge/unmutated.ts';
import { BASELINE } from '../../model/experiment.ts';
import type { RunFacts } from '../../model/facts.ts';
import { testKey } from '../../model/identity.ts';
import { clipReason } from '../../model/reason.ts';
import { infectionOf, textReadOf, type Variant } from '../../model/variant.ts';
import type { TestFileReach, ReachingTest } from '../store.ts';
import type { InstrumentedSource } from '../instrumented-source.ts';
import { halvesOf } from '../../model/halves.ts';

/** How many runs may go into finding the source files whose probes change what the tests do. */
const MOST_SEARCH_RUNS = 24;

/** A run, and the source files that had probes in it. */
interface ProbedRun {
  run: RunFacts;
  probed: readonly InstrumentedSource[];
}

/** Runs the test file in a new process. */
type RunWith = (probed: readonly InstrumentedSource[]) => Promise<ProbedRun>;

export async function learnReach(
  file: TestedFile,
  all: readonly InstrumentedSource[],
  loop: RunLoop,
): Promise<{ reach: TestFileReach; run: RunFacts }> {
  const { target } = file;
  const variantOf = (probed: readonly InstrumentedSource[]): Variant =>
    probed.map((instrumented) => instrumented.probed(target.session.keepsBodiesLocal ?? false));
  const runWith: RunWith = async (probed) => ({
    run: (await loop.run(file, { ...BASELINE, variant: variantOf(probed) })).facts,
    probed,
  });
  let chosen: ProbedRun = { run: await loop.baseline(file, { variant: variantOf(all) }), probed: all };
  if (failuresIn(chosen.run) !== '') {
    const plain = await runWith([]);
    if (failuresIn(plain.run) !== failuresIn(chosen.run))
      chosen = await withHarmlessProbes(plain, loadedBy(plain.run, all), runWith);
  }
  return { reach: reachOf(target, chosen, all), run: chosen.run };
}

/**
 * For a test file whose results change under probes. Halves `suspects` again and again, to find the source
 * files that can have probes without changing a result.
 */
async function withHarmlessProbes(
  plain: ProbedRun,
  suspects: readonly InstrumentedSource[],
  runWith: RunWith,
): Promise<ProbedRun> {
  let best = plain;
  const groups = halvesOf(suspects);
  for (
    let runs = 0, group = groups.shift();
    group && runs < MOST_SEARCH_RUNS;
    runs++, group = groups.shift()
  ) {
    const tried = await runWith([...best.probed, ...group]);
    if (failuresIn(tried.run) === failuresIn(plain.run)) best = tried;
    else groups.push(...halvesOf(group));
  }
  return best;
}

function loadedBy({ inputs }: RunFacts, all: readonly InstrumentedSource[]): InstrumentedSource[] {
  return all.filter(({ source }) => inputs.modules.includes(source.file));
}

/**
 * The indexes of the tests that executed each probe. A probe that ran only outside tests counts for every
 * test that ran.
 */
function testsByProbe({ tests, reachedOutsideTests = [] }: RunFacts): Map<number, number[]> {
  const byProbe = new Map<number, number[]>();
  const ran = tests.flatMap(({ state }, index) => (state === 'skipped' ? [] : [index]));
  for (const index of ran) {
    for (const probe of tests[index]?.reached ?? [])
      if (!byProbe.get(probe)?.push(index)) byProbe.set(probe, [index]);
  }
  // A test may skip itself after it has executed something, and a mutant may keep it from doing so.
  const bySkipped = tests.flatMap(({ state, reached }) => (state === 'skipped' ? reached : []));
  for (const probe of [...reachedOutsideTests, ...bySkipped])
    if (!byProbe.has(probe)) byProbe.set(probe, ran);
  return byProbe;
}

function reachOf(
  { session }: Target,
  { run, probed }: ProbedRun,
  all: readonly InstrumentedSource[],
): TestFileReach {
  const { inputs } = run;
  const byProbe = testsByProbe(run);
  const loaded = loadedBy(run, all);
  // A test that reads a function's text may run it where probes report nothing, or notice a mutant that it never runs.
  const read = new Set(
    inputs.observations.flatMap((seen) => (seen.kind === 'source-read' ? [seen.digest] : [])),
  );
  const wasTextRead = (instrumented: InstrumentedSource): boolean =>
    read.has(instrumented.source.digest) ||
    instrumented.traced.some((traced) => byProbe.has(textReadOf(instrumented.numberOf(traced))));
  const isProbed = (instrumented: InstrumentedSource): boolean =>
    probed.includes(instrumented) &&
    run.applied.includes(instrumented.source.file) &&
    !wasTextRead(instrumented);
  const reachedIn = (instrumented: InstrumentedSource): TestFileReach['sources'][string] =>
    Object.fromEntries(
      instrumented.source.mutants.flatMap((mutant) => {
        const [reached, infected] = [
          instrumented.numberOf(mutant),
          infectionOf(instrumented.numberOf(mutant)),
        ].map((probe) => byProbe.get(probe));
        return reached ? [[mutant.id, { reached, infected }]] : [];
      }),
    );
  const executedIn = (instrumented: InstrumentedSource): Record<string, number[]> =>
    Object.fromEntries(
      instrumented.statements.flatMap((statement) => {
        const tests = byProbe.get(instrumented.numberOf(statement));
        return tests ? [[statement.id, tests]] : [];
      }),
    );
  const withStatements = loaded.filter((one) => isProbed(one) && one.statements.length > 0);
  return {
    tests: testsOf(run),
    statements: Object.fromEntries(withStatements.map((one) => [one.source.file, executedIn(one)])),
    sources: Object.fromEntries(
      loaded.filter(isProbed).map((instrumented) => [instrumented.source.file, reachedIn(instrumented)]),
    ),
    unprobed: loaded.filter((instrumented) => !isProbed(instrumented)).map(({ source }) => source.file),
    idleInBuilds: run.idleInBuilds,
    unmutated: all.map(({ source }) => source.file).filter((file) => usedUnmutated(file, inputs)),
    unmutatedAmong: inputs.commands.length > 0 ? all.map(({ source }) => source.file) : undefined,
    checksTypes: run.checksTypes ?? session.checksTypes,
    broken: faultOf(run),
    leavesTraces: run.effects?.usesOutsideState ?? false,
    endsProcess: !run.leftClean,
    steps: run.steps,
    durationMs: run.durationMs,
  };
}

function testsOf(run: RunFacts): ReachingTest[] {
  return run.tests.map((test) => {
    const { name, occurrence, durationMs, state, errors } = test;
    if (errors.length === 0 && (state === 'passed' || state === 'skipped'))
      return { name, occurrence, durationMs, state };
    const message = clipReason(outcomeOf(run, test, PLAIN_RULES).error?.message ?? 'The test did not end.');
    return { name, occurrence, durationMs, state: 'red', message };
  });
}

function faultOf({ ending, errors: [error] }: RunFacts): string | undefined {
  if (ending.kind === 'finished') return error && clipReason(error.message);
  return ending.kind === 'hung' ? 'The test file never ends.' : clipReason(ending.detail);
}

/** The failures of a run as one string, by which two runs are compared. Empty if nothing failed. */
function failuresIn(run: RunFacts): string {
  const red = testsOf(run)
    .filter(({ state }) => state === 'red')
    .map(testKey);
  return [...red, ...(faultOf(run) === undefined ? [] : ['the file'])].join();
}
