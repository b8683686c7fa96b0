// `verify --hunks`: finds out for each hunk whether a test fails without it.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import type { Target } from '../../experiment/engine.ts';
import { judgeHunk } from '../../judge/hunk.ts';
import { outcomeOf } from '../../judge/outcome.ts';
import { usedUnmutated } from '../../judge/unmutated.ts';
import type { RunFacts } from '../../model/facts.ts';
import { refusedInWords } from '../../model/guard.ts';
import { orRefusal, Refusal } from '../../model/refusal.ts';
import { parse } from '../../source/parse.ts';
import type { ArmRecipe } from '../arms/arms.ts';
import { makeFolder } from '../arms/checkout.ts';
import { counterpartIn, type Comparison, type MaybeArm } from '../comparison.ts';
import { ArmFile } from '../arms/file-in-arms.ts';
import { remove } from '../../process/held-files.ts';
import { didNotLoad, type HunkReach } from './reach.ts';
import type { Hunk } from './hunk.ts';
import type { VerifiedHunk } from '../result.ts';

export interface HunkContext {
  comparison: Comparison;
  fixRecipe: ArmRecipe;
  reach: HunkReach;
  /** The test files that may reach a source file, the likeliest first. */
  targetsFor(file: string): Promise<Target[]>;
}

type HunkOutcome = Pick<VerifiedHunk, 'state' | 'reasonCode' | 'test' | 'detail'>;

/**
 * After this many test files fail to load, the undone hunk is taken to be the cause. A single file
 * may fail for a reason of its own.
 */
const MOST_UNLOADABLE = 2;

/** Undoes each hunk alone on the fix, and runs the tests that reach it until one fails. */
export async function hunkStates(hunks: readonly Hunk[], parts: HunkContext): Promise<VerifiedHunk[]> {
  const states: VerifiedHunk[] = [];
  for (const hunk of hunks) {
    parts.comparison.context.onProgress({
      activity: 'Reverting hunks',
      done: states.length,
      total: hunks.length,
    });
    const { file, line, removed, added } = hunk;
    states.push({ file, line, removed, added, ...(await stateOf(hunk, parts)) });
  }
  return states;
}

async function stateOf(hunk: Hunk, parts: HunkContext): Promise<HunkOutcome> {
  const { comparison, reach } = parts;
  const { file, reverted } = hunk;
  if (reverted !== undefined && parse(file, reverted).kind === 'syntax-error')
    return { state: 'unknown', reasonCode: 'not-loaded' };
  let arm: Promise<MaybeArm> | undefined;
  const onDisk = (): Promise<MaybeArm> =>
    (arm ??= orRefusal(comparison.arms.build(recipeWithout(hunk, parts.fixRecipe))));
  const targets = await parts.targetsFor(file);
  const ahead = pLimit(comparison.context.slots.jobs);
  let unloadable = 0;
  let finding: HunkOutcome = { state: 'loose', reasonCode: 'not-reached' };

  try {
    for (const [index, target] of targets.entries()) {
      // The first test file settles most hunks. If it does not, start the other files' runs on the
      // fix in parallel.
      if (index === 1 && !comparison.armLock.exclusive)
        for (const later of targets.slice(1)) ahead(() => reach.run(later)).catch(() => undefined);
      const baseline = await reach.run(target);
      const reaching = baseline.tests.filter(
        (test) => test.state !== 'skipped' && reach.mayReach(target, baseline, test, hunk),
      );
      const unloaded = didNotLoad(baseline) && reach.mayReach(target, baseline, undefined, hunk);
      if (reaching.length === 0 && !unloaded) continue;
      const found = unloaded ? undefined : await tryOn(hunk, target, baseline, parts, onDisk);
      if (found?.state === 'held') return found;
      if (found?.reasonCode === 'not-loaded' && ++unloadable === MOST_UNLOADABLE) return found;
      const isRed = reaching.some((test) => outcomeOf(baseline, test, comparison.rules).kind !== 'passed');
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
  baseline: RunFacts,
  { comparison, reach }: HunkContext,
  onDisk: () => Promise<MaybeArm>,
): Promise<HunkOutcome> {
  const { fix, rules } = comparison;
  const { file, reverted } = hunk;
  const inMemory =
    reach.isInMemory(target) &&
    reverted !== undefined &&
    baseline.inputs.modules.includes(file) &&
    !usedUnmutated(file, baseline.inputs);
  const arm = inMemory ? fix : await onDisk();
  const there = arm instanceof Refusal ? undefined : await orRefusal(counterpartIn(arm, target));
  if (arm instanceof Refusal || !there || there instanceof Refusal)
    return { state: 'unknown', reasonCode: 'not-loaded' };

  const tested = new ArmFile(comparison, target, { guarded: true, effects: baseline.effects });
  tested.place('hunk', arm, there);
  Object.assign(tested.tested, { baseline, usesOutsideState: baseline.effects?.usesOutsideState });
  const undone = { arm: 'hunk' as const, variant: inMemory ? [{ file, text: reverted }] : [] };
  const verdict = await tested.decide((runs) => judgeHunk({ baseline, rules, undone }, runs));
  const { state, reason: reasonCode } = verdict;
  if (verdict.state === 'held')
    return { state, reasonCode, test: { file: target.file.file, name: verdict.test.name } };
  const refused = verdict.state === 'unknown' ? verdict.refused : undefined;
  return { state, reasonCode, detail: refused && comparison.arms.withoutPaths(refusedInWords(refused)) };
}

function recipeWithout({ file, reverted }: Hunk, fix: ArmRecipe): ArmRecipe {
  return {
    ...fix,
    name: 'hunk',
    edit(root) {
      makeFolder(root, dirname(file));
      if (reverted === undefined) remove(join(root, file));
      else writeFileSync(join(root, file), reverted);
    },
  };
}
