// The types of a named defect's definition, before and after it is checked against the files.
import type { Place } from '../model/place.ts';
import type { Variant } from '../model/variant.ts';

export interface Edit {
  file: string;
  old: string;
  new: string;
}

/** A committed statement: this test must reject this mutation. Paths are root-relative with `/`. */
export interface Definition {
  id: string;
  defect: string;
  required?: string;
  test: { file: string; name: string[]; project?: string; occurrence?: number };
  mutation: Edit[];
}

export type { Place };

/** One edit at its anchor, with the whole lines around it before and after, for a code frame. */
export interface AnchoredEdit extends Place {
  before: string[];
  after: string[];
}

/** A definition in which the `old` text of every edit matches exactly once. */
export interface AnchoredDefinition {
  state: 'not-proven';
  id: string;
  place: Place;
  definition: Definition;
  /** The mutated files, by their real paths, each with its own line endings and byte order mark. */
  variant: Variant;
  /** The same files as they are on disk. */
  original: Variant;
  edits: AnchoredEdit[];
}

/**
 * A definition that cannot be proven as written, or a file or pattern from which no definition
 * could be read.
 */
export interface FaultyDefinition {
  state: 'anchor-missing' | 'invalid-definition';
  id: string;
  place: Place;
  /** Absent if the definition could not be read. No filter hides such an entry. */
  definition?: Definition;
  reasonCode: string;
  reason: string;
}

export type DefinitionEntry = AnchoredDefinition | FaultyDefinition;
