import type { Target } from '../experiment/engine.ts';
import type { RunLoop } from '../experiment/run-loop.ts';
import type { TestedFile } from '../experiment/tested-file.ts';
import { outcomeOf, PLAIN_RULES } from '../judge/outcome.ts';
import { usedUnmutated } from '../judge/unmutated.ts';
import { BASELINE } from '../model/experiment.ts';
import type { RunFacts } from '../model/facts.ts';
import { testKey } from '../model/identity.ts';

import { clipReason } from '../model/reason.ts';
import { infectionOf } from '../model/variant.ts';
import type { Reach, ReachingTest } from './ledger.ts';
import type { Texts } from './texts.ts';

/** Runs a test file without a mutant, to learn which of its tests pass and which mutants each could notice. */
export async function learnReach(
  file: TestedFile,
  all: readonly Texts[],
  loop: RunLoop,
): Promise<{ reach: Reach; run: RunFacts }> {
  const { target } = file;
  const variant = all.map((texts) => texts.probed(target.session.keepsBodiesLocal ?? false));
  let { facts: run } = await loop.run(file, { ...BASELINE, variant, process: 'any' });
  // What an earlier file left in the process must not pass for this file's fault.
  if (redIn(run) !== '' && run.runInProcess > 1) run = (await loop.run(file, { ...BASELINE, variant })).facts;
  if (redIn(run) === '') return { reach: reachOf(target, run, all, true), run };
  const { facts: plain } = await loop.run(file, BASELINE);
  const isTrue = redIn(plain) === redIn(run);
  return { reach: reachOf(target, isTrue ? run : plain, all, isTrue), run: isTrue ? run : plain };
}

function reachOf({ session }: Target, run: RunFacts, all: readonly Texts[], probed: boolean): Reach {
  const { inputs, tests } = run;
  const byProbe = new Map<number, number[]>();
  for (const [index, { reached }] of tests.entries()) {
    for (const probe of reached) if (!byProbe.get(probe)?.push(index)) byProbe.set(probe, [index]);
  }
  const loaded = all.filter(({ source }) => inputs.modules.includes(source.file));
  // A test that reads a function's text would read the probes, and would notice a mutant that it never runs.
  const read = new Set(
    inputs.observations.flatMap((seen) => (seen.kind === 'source-read' ? [seen.digest] : [])),
  );
  const isProbed = ({ source }: Texts): boolean =>
    probed && run.applied.includes(source.file) && !read.has(source.digest);
  const reachedIn = (texts: Texts): Reach['sources'][string] =>
    Object.fromEntries(
      texts.source.mutants.flatMap((mutant) => {
        const [reached, infected] = [texts.numberOf(mutant), infectionOf(texts.numberOf(mutant))].map(
          (probe) => byProbe.get(probe),
        );
        return reached ? [[mutant.id, { reached, infected }]] : [];
      }),
    );
  return {
    tests: testsOf(run),
    sources: Object.fromEntries(
      loaded.filter(isProbed).map((texts) => [texts.source.file, reachedIn(texts)]),
    ),
    unprobed: loaded.filter((texts) => !isProbed(texts)).map(({ source }) => source.file),
    unmutated: all.map(({ source }) => source.file).filter((file) => usedUnmutated(file, inputs)),
    checksTypes: session.checksTypes,
    broken: faultOf(run),
    leavesTraces: run.effects?.keepsState ?? false,
    durationMs: run.durationMs,
  };
}

function testsOf(run: RunFacts): ReachingTest[] {
  return run.tests.map((test) => {
    const { name, occurrence, durationMs, state, errors } = test;
    if (errors.length === 0 && (state === 'passed' || state === 'skipped'))
      return { name, occurrence, durationMs, state };
    const message = clipReason(outcomeOf(run, test, PLAIN_RULES).error?.message ?? 'It did not end.');
    return { name, occurrence, durationMs, state: 'red', message };
  });
}

function faultOf({ ending, errors: [error] }: RunFacts): string | undefined {
  if (ending.kind === 'finished') return error && clipReason(error.message);
  return ending.kind === 'hung' ? 'It never ends.' : clipReason(ending.detail);
}

/** Empty if all is green. */
function redIn(run: RunFacts): string {
  const red = testsOf(run)
    .filter(({ state }) => state === 'red')
    .map(testKey);
  return [...red, ...(faultOf(run) === undefined ? [] : ['the file'])].join();
}
