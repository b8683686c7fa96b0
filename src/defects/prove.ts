// Proves named defects: groups them by test file, runs each group, and stores the verdicts.
import type { DefinitionEntry } from '../definitions/definition.ts';
import type { Context } from '../experiment/context.ts';
import type { Engine, Target } from '../experiment/engine.ts';
import { WorkerPool } from '../experiment/worker-pool.ts';
import { joined, Sealer } from '../freshness/record/sealer.ts';
import { NO_RECORD, type Input, type SealedRecord } from '../model/record.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import type { DefectState } from '../model/verdicts.ts';
import { digestOf } from '../project/digests.ts';
import { FileRoles } from '../roles/file-roles.ts';
import { Tree } from '../roles/tree.ts';
import type { Store } from '../store/store.ts';
import {
  keepEvidence,
  type DefectEvidence,
  type DefectFinding,
  type ReadableDefinition,
} from './evidence.ts';
import { targetsFor } from './named-test.ts';
import { FileProof } from './prove-file.ts';
import { storeKnownTests } from './known-tests.ts';

/**
 * A test script may run the suite in several ways that give different states. The state that comes
 * first here wins.
 */
const PRECEDENCE: (DefectState | undefined)[] = [
  'detected',
  'unclear',
  'survived',
  'invalid-experiment',
  'invalid-definition',
  undefined,
];

interface Part {
  finding?: DefectFinding;
  record: SealedRecord;
}

/**
 * Proves the definitions, and stores each verdict as it is reached. The caller holds the lock.
 * Returns the findings that have no recorded inputs, such as a test file that is not collected.
 */
export async function proveDefects(
  entries: readonly ReadableDefinition[],
  context: Context,
  store: Store,
): Promise<Map<DefinitionEntry, DefectEvidence>> {
  const unrecorded = new Map<DefinitionEntry, DefectEvidence>();
  const settle = (entry: ReadableDefinition, part: Part): void => {
    // Store nothing after an abort, because an aborted run says nothing about the project.
    context.signal.throwIfAborted();
    keepEvidence(store, entry, context.settings, part);
    if (part.record === NO_RECORD)
      unrecorded.set(entry, { finding: part.finding, freshness: 'current', causes: [] });
  };
  const pool = new WorkerPool(context);
  try {
    await carryOut(await planRuns(entries, pool.engine, settle), { context, store, pool }, settle);
    return unrecorded;
  } finally {
    await pool.close();
  }
}

/** Groups the definitions by how their test is run, and settles those whose test cannot be run. */
async function planRuns(
  entries: readonly ReadableDefinition[],
  engine: Engine,
  settle: (entry: ReadableDefinition, part: Part) => void,
): Promise<Map<Target, ReadableDefinition[]>> {
  const files = [...new Set(entries.map(({ definition }) => definition.test.file))];
  const located = new Map(
    await Promise.all(files.map(async (file) => [file, await orRefusal(engine.targets(file))] as const)),
  );
  const plan = new Map<Target, ReadableDefinition[]>();
  const refusals = [...located.values()].filter((found) => found instanceof Refusal);
  if (refusals[0] && refusals.length === located.size) throw refusals[0];

  for (const entry of entries) {
    const found = located.get(entry.definition.test.file) ?? [];
    const targets = found instanceof Refusal ? cannotRun(entry, found) : targetsFor(entry.definition, found);
    if (!Array.isArray(targets)) settle(entry, { finding: targets, record: NO_RECORD });
    else for (const target of targets) if (!plan.get(target)?.push(entry)) plan.set(target, [entry]);
  }
  return plan;
}

async function carryOut(
  plan: Map<Target, ReadableDefinition[]>,
  { context, store, pool }: { context: Context; store: Store; pool: WorkerPool },
  settle: (entry: ReadableDefinition, part: Part) => void,
): Promise<void> {
  const sealer = new Sealer(context, store.memory);
  const sessions = new Set([...plan.keys()].map(({ session }) => session));
  const { isTestCode } = new FileRoles(new Tree(context.root), [...sessions]);
  const awaited = new Map<ReadableDefinition, { targets: Set<Target>; parts: Part[] }>();
  for (const [target, entries] of plan) {
    for (const entry of entries)
      awaited.set(entry, { targets: new Set(awaited.get(entry)?.targets).add(target), parts: [] });
  }
  const progress = { activity: 'Proving defects', done: 0, total: awaited.size };
  context.onProgress({ ...progress });

  const take = (entry: ReadableDefinition, target: Target, part: Part): void => {
    const open = awaited.get(entry);
    if (!open?.targets.delete(target)) return;
    open.parts.push(part);
    if (open.targets.size > 0) return;
    const rank = ({ finding }: Part): number => PRECEDENCE.indexOf(finding?.state);
    const { finding } = open.parts.reduce((best, other) => (rank(other) < rank(best) ? other : best));
    settle(entry, { finding, record: joined(open.parts.map(({ record }) => record)) });
    context.onProgress({ ...progress, done: ++progress.done });
  };

  const files = [...plan].map(([target, entries]) => {
    const refuse = (entry: ReadableDefinition, refusal: Refusal): void =>
      take(entry, target, { finding: cannotRun(entry, refusal), record: NO_RECORD });
    const proof = new FileProof({
      context,
      target,
      entries,
      isTestCode,
      settle(entry, baseline, outcome) {
        if (outcome instanceof Refusal) return refuse(entry, outcome);
        const { finding, runs } = outcome;
        const record = sealer.seal(baseline, runs);
        const unparsed = finding?.reason === 'unparsable';
        take(entry, target, { finding, record: unparsed ? joined([record, wholeFiles(entry)]) : record });
      },
    });
    return { proof, entries, refuse };
  });
  // Baselines come first, since a process that has run changed code makes none.
  await pool.forEach(files, async ({ proof, entries, refuse }, loop) => {
    const baseline = await orRefusal(proof.runBaseline(loop));
    if (baseline instanceof Refusal) for (const entry of entries) refuse(entry, baseline);
    else storeKnownTests(store, baseline, sealer.seal(baseline));
  });
  // A core that finds no file left joins one that is under way.
  const turns = pool.loops.flatMap((_, turn) => files.filter(({ entries }) => entries.length > turn));
  await pool.forEach(turns, ({ proof }, loop) => proof.prove(loop));
}

/**
 * Records the mutated files as whole inputs, because code that never runs also decides whether a
 * mutation parses.
 */
function wholeFiles(entry: ReadableDefinition): SealedRecord {
  const original = entry.state === 'not-proven' ? entry.original : [];
  return {
    inputs: original.map(({ file, text }): Input => ({ kind: 'file', key: file, digest: digestOf(text) })),
  };
}

function cannotRun(entry: ReadableDefinition, { message, next }: Refusal): DefectFinding | undefined {
  if (entry.state !== 'not-proven') return undefined;
  return { state: 'invalid-experiment', reason: 'cannot-run', detail: `${message} ${next}`, eligible: false };
}
