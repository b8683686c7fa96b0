import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import type { Target } from '../experiment/engine.ts';
import { hangLimit } from '../experiment/limits.ts';
import { outcomeOf } from '../experiment/outcome.ts';
import { usedUnmutated } from '../experiment/unmutated.ts';
import type { RunFacts, TestFacts } from '../model/facts.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { parse } from '../source/parse.ts';
import type { Recipe } from './arms.ts';
import { makeFolder } from './checkout.ts';
import { counterpartIn, type Comparison, type MaybeArm } from './comparison.ts';
import { didNotLoad, type HunkReach } from './hunk-reach.ts';
import type { Hunk } from './hunk.ts';
import type { VerifiedHunk } from './result.ts';

export interface HunkTrial {
  comparison: Comparison;
  fixRecipe: Recipe;
  reach: HunkReach;
  /** The test files that may reach a source file, the likeliest first. */
  targetsFor(file: string): Promise<Target[]>;
}

type Finding = Pick<VerifiedHunk, 'state' | 'reasonCode' | 'test'>;

/** One test file may fail to load for a cause of its own. With this many, it is the code that does not load. */
const MOST_UNLOADABLE = 2;

/** Undoes each hunk alone on the fix, and runs the tests that reach it until one fails. */
export async function hunkStates(hunks: readonly Hunk[], trial: HunkTrial): Promise<VerifiedHunk[]> {
  const states: VerifiedHunk[] = [];
  for (const hunk of hunks) {
    trial.comparison.context.onProgress({
      activity: 'Reverting hunks',
      done: states.length,
      total: hunks.length,
    });
    const { file, line, removed, added } = hunk;
    states.push({ file, line, removed, added, ...(await stateOf(hunk, trial)) });
  }
  return states;
}

async function stateOf(hunk: Hunk, trial: HunkTrial): Promise<Finding> {
  const { comparison, reach } = trial;
  const { file, reverted } = hunk;
  if (reverted !== undefined && parse(file, reverted).kind === 'syntax-error')
    return { state: 'unknown', reasonCode: 'not-loaded' };
  let arm: Promise<MaybeArm> | undefined;
  const onDisk = (): Promise<MaybeArm> =>
    (arm ??= orRefusal(comparison.arms.build(recipeWithout(hunk, trial.fixRecipe))));
  const targets = await trial.targetsFor(file);
  const ahead = pLimit(comparison.context.slots.jobs);
  let unloadable = 0;
  let finding: Finding = { state: 'loose', reasonCode: 'not-reached' };

  try {
    for (const [index, target] of targets.entries()) {
      // Most hunks are held by the first file. Past that, the runs on the fix go on beside one another.
      if (index === 1 && !comparison.turns.exclusive)
        for (const later of targets.slice(1)) ahead(() => reach.run(later)).catch(() => undefined);
      const control = await reach.run(target);
      const reaching = control.tests.filter(
        (test) => test.state !== 'skipped' && reach.mayReach(target, control, test, hunk),
      );
      const unloaded = didNotLoad(control) && reach.mayReach(target, control, undefined, hunk);
      if (reaching.length === 0 && !unloaded) continue;
      const found = unloaded ? undefined : await tryOn(hunk, target, control, trial, onDisk);
      if (found?.state === 'held') return found;
      if (found?.reasonCode === 'not-loaded' && ++unloadable === MOST_UNLOADABLE) return found;
      const isRed = reaching.some((test) => outcomeOf(control, test, comparison.rules).kind !== 'passed');
      if (finding.state !== 'unknown')
        finding =
          found && (found.state === 'unknown' || !isRed)
            ? found
            : { state: 'unknown', reasonCode: 'red-on-fix' };
    }
    return finding;
  } finally {
    ahead.clearQueue();
    const built = await arm;
    if (built && !(built instanceof Refusal)) await built.engine.close();
  }
}

async function tryOn(
  hunk: Hunk,
  target: Target,
  control: RunFacts,
  { comparison, reach }: HunkTrial,
  onDisk: () => Promise<MaybeArm>,
): Promise<Finding> {
  const { turns, fix, rules } = comparison;
  const { file, reverted } = hunk;
  const inMemory =
    reach.isInMemory(target) &&
    reverted !== undefined &&
    control.inputs.modules.includes(file) &&
    !usedUnmutated(file, control.inputs);
  const arm = inMemory ? fix : await onDisk();
  const there = arm instanceof Refusal ? undefined : await orRefusal(counterpartIn(arm, target));
  if (arm instanceof Refusal || !there || there instanceof Refusal)
    return { state: 'unknown', reasonCode: 'not-loaded' };

  const green = control.tests.filter((test) => outcomeOf(control, test, rules).kind === 'passed');
  const request = { variant: inMemory ? [{ file, text: reverted }] : [], limit: hangLimit(control) };
  const fails = (run: RunFacts, test: TestFacts): boolean =>
    !/^(?:passed|skipped|missing|load-failed)$/.test(outcomeOf(run, test, rules, test).kind);
  const first = await turns.run(arm, there, request);
  if (first.tests.length === 0) return { state: 'unknown', reasonCode: 'not-loaded' };
  const failed = green.find((test) => fails(first, test));
  if (!failed) return { state: 'loose', reasonCode: 'passed' };
  if (!fails(await turns.run(arm, there, { ...request, upTo: failed }), failed))
    return { state: 'unknown', reasonCode: 'flaky' };
  return { state: 'held', reasonCode: 'failed', test: { file: target.file.file, name: failed.name } };
}

function recipeWithout({ file, reverted }: Hunk, fix: Recipe): Recipe {
  return {
    ...fix,
    name: 'hunk',
    edit(root) {
      makeFolder(root, dirname(file));
      if (reverted === undefined) rmSync(join(root, file), { force: true });
      else writeFileSync(join(root, file), reverted);
    },
  };
}
