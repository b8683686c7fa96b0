// The contract of a mutation operator. Each is one file of this folder and one line in `index.ts`.
import type { Node } from 'oxc-parser';

/** The surroundings of a syntax node. */
export interface NodeContext {
  /** The nodes around the node, the innermost last. */
  ancestors: readonly Node[];
  /** The text of the whole file. */
  text: string;
}

/** A syntax node with its surroundings. */
export interface NodeInContext extends NodeContext {
  node: Node;
}

/** Other text for the whole node, or for the range that it names. It must parse in that place as it is. */
export type Edit = string | { text: string; start: number; end: number };

export interface MutationOperator {
  /**
   * The name in reports, settings and disable comments. The ids of the operator's mutants are derived from
   * it.
   */
  name: string;
  /** The operator's name in StrykerJS, which settings and disable comments may use instead. */
  strykerName?: string;
  /**
   * The operator's mutations of one node. Ids follow their order, so a released operator never adds or
   * reorders any.
   */
  propose: (node: Node, context: NodeContext) => Edit[];
}
