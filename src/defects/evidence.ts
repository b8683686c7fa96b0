// Stores the verdict of each named defect, and checks whether it is still current.
import type { Definition, DefinitionEntry } from '../definitions/definition.ts';
import type { DefectReason } from '../judge/defect.ts';
import { causesOf } from '../freshness/check/reasons.ts';
import { checkStored, type Checker } from '../freshness/check/checker.ts';
import { entryChooser } from '../freshness/check/recall.ts';
import type { Failure } from '../model/failure.ts';
import type { SealedRecord } from '../model/record.ts';
import type { DefectState, Freshness } from '../model/verdicts.ts';
import { digestOf } from '../project/digests.ts';
import type { Settings } from '../project/settings.ts';
import type { Shelf, Store } from '../store/store.ts';
import type { Obstacle } from './reasons.ts';

/**
 * A definition that could be read. That includes one with a missing anchor, because a run can still
 * show that its test does not exist.
 */
export type ReadableDefinition = DefinitionEntry & { definition: Definition };

/** The result of trying to prove one definition. */
export interface DefectFinding {
  state: DefectState;
  reason: DefectReason | Obstacle;
  detail?: string;
  failure?: Failure;
  /** Whether its test passed without the mutation. */
  eligible: boolean;
}

/** What is known of a definition, and whether that still holds. */
export interface DefectEvidence {
  /** Absent for a missing anchor whose test exists. */
  finding?: DefectFinding;
  freshness: Freshness;
  causes: string[];
}

interface Kept {
  /**
   * Digests of the definition and of a setting. The verdict depends on these as well as on the
   * recorded inputs.
   */
  definition: string;
  assertionErrors: string;
  finding?: DefectFinding;
  /** With a blocked mutation, the programs that the settings allowed at that time. */
  allowPrograms?: string[];
}

export function isReadable(entry: DefinitionEntry): entry is ReadableDefinition {
  return entry.state !== 'invalid-definition' && entry.definition !== undefined;
}

/** The stored evidence of those entries that have any. */
export function readEvidence(
  entries: readonly DefinitionEntry[],
  store: Store,
  checker: Checker,
  settings: Settings,
): Map<DefinitionEntry, DefectEvidence> {
  const entryAt = entryChooser(shelfOf(store), checker);
  const evidence = new Map<DefinitionEntry, DefectEvidence>();
  for (const entry of entries.filter(isReadable)) {
    const basis = basisOf(entry, settings);
    const { data, record } = entryAt(entry.id, ({ definition }) => definition === basis.definition) ?? {};
    if (!data || !record) continue;
    const check = checkStored(checker, record);
    const moved = [
      ...(data.definition === basis.definition
        ? []
        : ['its definition, or the lines that it mutates, changed']),
      ...(data.assertionErrors === basis.assertionErrors ? [] : ['the setting "assertionErrors" changed']),
      ...(settings.allowPrograms.some((name) => data.allowPrograms?.includes(name) === false)
        ? ['the setting "allowPrograms" changed']
        : []),
    ];
    evidence.set(entry, {
      finding: data.finding,
      freshness: check.freshness === 'current' && moved.length > 0 ? 'stale' : check.freshness,
      causes: [...moved, ...causesOf([check])],
    });
  }
  return evidence;
}

export function keepEvidence(
  store: Store,
  entry: ReadableDefinition,
  settings: Settings,
  { finding, record }: { finding?: DefectFinding; record: SealedRecord },
): void {
  const allowPrograms = finding?.reason === 'blocked' ? settings.allowPrograms : undefined;
  shelfOf(store).put(entry.id, { ...basisOf(entry, settings), finding, allowPrograms }, record);
}

/**
 * Deletes the evidence of definitions that are gone. Deletes nothing while a definition cannot be
 * read, because its id is then unknown.
 */
export function dropOtherEvidence(store: Store, all: readonly DefinitionEntry[]): void {
  const ids = new Set(all.map(({ id }) => id));
  if (all.every(({ definition }) => definition)) shelfOf(store).keepOnly((id) => ids.has(id));
}

function shelfOf(store: Store): Shelf<Kept> {
  return store.shelf('evidence', ({ definition }) => definition);
}

function basisOf(entry: ReadableDefinition, { assertionErrors }: Settings): Omit<Kept, 'finding'> {
  const { test, mutation } = entry.definition;
  const lines = entry.state === 'not-proven' ? entry.edits.map(({ file, before }) => [file, before]) : null;
  return {
    definition: digestOf(JSON.stringify([test, mutation, lines])),
    assertionErrors: digestOf(JSON.stringify(assertionErrors)),
  };
}
