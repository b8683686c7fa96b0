// The contract of a mutation operator. Each is one file of this folder and one line in `index.ts`.
import type { Node } from 'oxc-parser';

/** Where a node stands. */
export interface NodeContext {
  /** The innermost last. */
  ancestors: readonly Node[];
  /** The text of the whole file. */
  text: string;
}

/** A node in its place. */
export interface Spot extends NodeContext {
  node: Node;
}

/** Other text for the whole node, or for the range that it names. It must parse in that place as it is. */
export type Edit = string | { text: string; start: number; end: number };

export interface MutationOperator {
  /** Reports, settings and disable comments use it, and each of its mutants' ids is derived from it. */
  name: string;
  /** Its name in StrykerJS, which settings and disable comments may use instead. */
  strykerName?: string;
  /** Its mutations of one node. Ids follow their order, so a released operator never adds or reorders any. */
  propose: (node: Node, context: NodeContext) => Edit[];
}
