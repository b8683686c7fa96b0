import type { Entry } from '../definitions/definition.ts';
import type { Context } from '../experiment/context.ts';
import { Engine, type Target } from '../experiment/engine.ts';
import type { RunFacts } from '../model/facts.ts';
import { sameName } from '../model/identity.ts';
import { Refusal } from '../model/refusal.ts';
import type { DefectState } from '../model/verdicts.ts';
import { targetsFor } from './named-test.ts';
import { proveFile, type Readable } from './prove-file.ts';
import type { DefectsResult, Gap } from './result.ts';
import { tally, type Finding } from './tally.ts';

/** Where a test script runs the suite several ways, the first of these that any way gives stands. */
const PRECEDENCE: DefectState[] = [
  'detected',
  'unclear',
  'survived',
  'invalid-experiment',
  'invalid-definition',
];

export async function proveDefects(entries: readonly Entry[], context: Context): Promise<DefectsResult> {
  // A missing anchor needs a run too, because a test that does not exist outranks it.
  const readable = entries.filter(
    (entry): entry is Readable => entry.state !== 'invalid-definition' && !!entry.definition,
  );
  const findings = new Map<Entry, Finding>();
  const engine = new Engine(context);
  try {
    const plan = await planRuns(readable, engine, findings);
    const baselines = await carryOut(plan, context, findings);
    return tally(entries, findings, gapsOf(baselines, entries));
  } finally {
    await engine.close();
  }
}

/** Groups the definitions by the way in which their test is run, and settles those that have none. */
async function planRuns(
  entries: Readable[],
  engine: Engine,
  findings: Map<Entry, Finding>,
): Promise<Map<Target, Readable[]>> {
  const files = [...new Set(entries.map(({ definition }) => definition.test.file))];
  const located = new Map(
    await Promise.all(files.map(async (file) => [file, await targetsOrRefusal(engine, file)] as const)),
  );
  const plan = new Map<Target, Readable[]>();
  const refusals = [...located.values()].filter((found) => found instanceof Refusal);
  if (refusals[0] && refusals.length === located.size) throw refusals[0];

  for (const entry of entries) {
    const found = located.get(entry.definition.test.file) ?? [];
    if (found instanceof Refusal) {
      if (entry.state === 'not-proven') findings.set(entry, cannotRun(found));
      continue;
    }
    const targets = targetsFor(entry.definition, found);
    if (!Array.isArray(targets)) findings.set(entry, targets);
    else
      for (const target of targets)
        plan
          .set(target, plan.get(target) ?? [])
          .get(target)
          ?.push(entry);
  }
  return plan;
}

async function carryOut(
  plan: Map<Target, Readable[]>,
  context: Context,
  findings: Map<Entry, Finding>,
): Promise<RunFacts[]> {
  const total = [...plan.values()].reduce((sum, entries) => sum + entries.length, 0);
  const progress = { activity: 'Proving defects', done: 0, total };
  const settle = (entry: Readable, finding: Finding | undefined): void => {
    const earlier = findings.get(entry);
    const outranks =
      !earlier || (finding && PRECEDENCE.indexOf(finding.state) < PRECEDENCE.indexOf(earlier.state));
    if (finding && outranks) findings.set(entry, finding);
    context.onProgress({ ...progress, done: ++progress.done });
  };
  context.onProgress({ ...progress });
  const baselines = await Promise.all(
    [...plan].map(([target, entries]) =>
      proveFile({ target, entries, settle }, context).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        const open = entries.filter((entry) => entry.state === 'not-proven' && !findings.has(entry));
        for (const entry of open) settle(entry, cannotRun(error));
        return [];
      }),
    ),
  );
  return baselines.flat();
}

function targetsOrRefusal(engine: Engine, file: string): Promise<Target[] | Refusal> {
  return engine.targets(file).catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
}

function cannotRun({ message, next }: Refusal): Finding {
  return { state: 'invalid-experiment', reason: 'cannot-run', detail: `${message} ${next}`, eligible: false };
}

/** Only the files that were run can be counted. */
function gapsOf(baselines: readonly RunFacts[], entries: readonly Entry[]): Gap[] {
  const byFile = new Map(baselines.map((run) => [run.file.file, run.tests]));
  const gaps = [...byFile].map(([file, tests]) => {
    const named = entries.flatMap(({ definition }) =>
      definition?.test.file === file ? [definition.test] : [],
    );
    const unnamed = tests.filter(
      (test) =>
        !named.some(
          ({ name, occurrence }) =>
            sameName(name, test.name) && (occurrence ?? test.occurrence) === test.occurrence,
        ),
    );
    return { file, tests: unnamed.length };
  });
  return gaps.filter(({ tests }) => tests > 0).toSorted((a, b) => a.file.localeCompare(b.file));
}
