// Plays the run loop's part towards a judge, with made-up facts.
import assert from 'node:assert';
import type { Judge, Run, RunPlan } from '../../src/model/experiment.ts';
import type { RunFacts } from '../../src/model/facts.ts';
import { NO_PERMITS, type Refused } from '../../src/model/guard.ts';

/** The facts of each run in turn, or a function that gives those of any run. */
export type Script = RunFacts[] | ((plan: RunPlan) => RunFacts);

const EFFECTS = { permits: NO_PERMITS, shares: false, usesOutsideState: false };
export const REFUSED: Refused = { action: 'delete', subject: 'src' };
export const blockedBy = (refused: Refused): Partial<RunFacts> => ({ effects: { ...EFFECTS, refused } });
export const BLOCKED = blockedBy(REFUSED);
export const STATEFUL: Partial<RunFacts> = { effects: { ...EFFECTS, shares: true, usesOutsideState: true } };

/** The same facts from the process that made the run before. */
export const warm = (facts: RunFacts): RunFacts => ({ ...facts, runInProcess: 2 });

/** Gives the verdict, and each plan in a few words. It fails if the judge wants more runs than the script has. */
export function play<Question, Verdict>(judge: Judge<Question, Verdict>, question: Question, script: Script) {
  const runs: Run[] = [];
  for (;;) {
    const step = judge(question, runs);
    if ('verdict' in step)
      return { verdict: step.verdict, plans: runs.map(({ plan }) => inWords(plan)), runs };
    const facts = Array.isArray(script) ? script[runs.length] : runs.length < 50 && script(step.run);
    if (!facts)
      assert.fail(
        `The judge asks for more: ${[...runs.map(({ plan }) => plan), step.run].map(inWords).join(', ')}`,
      );
    const process = (runs.at(-1)?.process ?? 0) + Number(facts.runInProcess === 1);
    runs.push({ plan: step.run, facts, process, followsUnmutated: false });
  }
}

function inWords({ purpose, arm, process, variant, tests: { upTo, skip = [] } }: RunPlan): string {
  return [
    purpose,
    arm,
    process,
    ...variant.map(({ text }) => String(text)),
    upTo && `to ${upTo.name.join(' ')}`,
    skip.length > 0 && `without ${skip.map(({ name }) => name.join(' ')).join(' and ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}
