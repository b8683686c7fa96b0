import type { AnchoredEdit, Definition, Place } from '../definitions/definition.ts';
import type { Failure } from '../model/failure.ts';
import type { DefectState, Freshness } from '../model/verdicts.ts';

export interface DefectResult {
  id: string;
  state: DefectState;
  /** Stable, in kebab case, for programs. */
  reasonCode: string;
  /** One or two sentences for people. */
  reason: string;
  freshness: Freshness;
  /** Why the defect's evidence is not current. */
  causes: string[];
  /** Where the defect is defined. */
  place: Place;
  /** Absent, like `test`, if the definition could not be read. */
  defect?: string;
  required?: string;
  test?: Definition['test'];
  /** Empty unless the `old` text of every edit matches exactly once. */
  edits: AnchoredEdit[];
  /** The error that decided the verdict. */
  failure?: Failure;
}

/** The tests of one file that no definition names. */
export interface Gap {
  file: string;
  tests: number;
}

export interface DefectsResult {
  /** True only when every definition in scope is detected and current. */
  verified: boolean;
  defects: DefectResult[];
  counts: Record<DefectState, number>;
  total: number;
  /** How many have a verdict that is stale or of unknown freshness. */
  notCurrent: number;
  /** The definitions that are valid and anchored, and whose test is known to pass. */
  eligible: number;
  gaps: Gap[];
}
