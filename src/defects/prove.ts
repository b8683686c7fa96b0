// Proves named defects: groups them by test file, runs each group, and stores the verdicts.
import type { DefinitionEntry } from '../definitions/definition.ts';
import type { Context } from '../experiment/context.ts';
import { allEnded } from '../experiment/slots.ts';
import { Engine, type Target } from '../experiment/engine.ts';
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
import { proveFile } from './prove-file.ts';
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
  const engine = new Engine({ ...context, record: true });
  try {
    await carryOut(await planRuns(entries, engine, settle), context, store, settle);
    return unrecorded;
  } finally {
    await engine.close();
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
  context: Context,
  store: Store,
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

  const prove = async ([target, entries]: [Target, ReadableDefinition[]]): Promise<void> => {
    const proving = proveFile(
      {
        target,
        entries,
        isTestCode,
        onBaseline: (baseline) => storeKnownTests(store, baseline, sealer.seal(baseline)),
        settle(entry, baseline, proof) {
          if (proof instanceof Refusal)
            return take(entry, target, { finding: cannotRun(entry, proof), record: NO_RECORD });
          const { finding, runs } = proof;
          const record = sealer.seal(baseline, runs);
          const unparsed = finding?.reason === 'unparsable';
          take(entry, target, { finding, record: unparsed ? joined([record, wholeFiles(entry)]) : record });
        },
      },
      context,
    );
    const refusal = await orRefusal(proving);
    if (!(refusal instanceof Refusal)) return;
    for (const entry of entries)
      take(entry, target, { finding: cannotRun(entry, refusal), record: NO_RECORD });
  };
  await allEnded([...plan].map(prove));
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
