/** A project file whose text is replaced in memory for one run. */
export interface Replacement {
  file: string;
  text: string;
}

/**
 * The code with something changed. An old commit is a variant too, but a whole tree of its own:
 * a session is opened on that tree and needs no replacements.
 */
export type Variant = readonly Replacement[];

/** The global through which probes report. It exists only inside a test process. */
export const PROBE_GLOBAL = '__redproof__';
