// How changed code reaches a run: as texts that replace project files in memory, with probes that report what
// ran.
import type { ModuleStamp } from './inputs.ts';

/** A project file whose text is replaced in memory for one run. */
export interface Replacement {
  file: string;
  text: string;
  /**
   * Identifies the text on disk from which the replacement was made. Without this, the run's record cannot
   * be sealed.
   */
  stamp?: ModuleStamp;
  /** The replacement's text without its function probes, if it has any. */
  unprobed?: string;
  /** If `text` has reach probes or switches: the text without them, which a type checker is given instead. */
  uninstrumented?: string;
  /** The one reach probe that stands at each change, if `text` has one. */
  probe?: number;
}

/**
 * The code with something changed. An old commit is a variant too, but a whole tree of its own:
 * a session is opened on that tree and needs no replacements.
 */
export type Variant = readonly Replacement[];

/** A replacement's text as a person would have written it, without any probe or switch. */
export function plainTextOf({ uninstrumented, unprobed, text }: Replacement): string {
  return uninstrumented ?? unprobed ?? text;
}

/** The global through which probes report. It exists only inside a test process. */
export const PROBE_GLOBAL = '__redproof__';

/** Begins the name of the function through which a module reports its functions. Its digest follows. */
export const FUNCTION_PROBE_PREFIX = '__redproof_';

/** The probe which says that a mutant would have given another value. The mutant's own number says that it was reached. */
export function infectionOf(mutant: number): number {
  return -1 - mutant;
}

/** The probe which says that the text of a function holding another probe was read, as it is to run in `vm` or a thread. */
export function textReadOf(probe: number): number {
  return 2 ** 29 + probe;
}
