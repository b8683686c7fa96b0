import type { MutationOperator } from './operator.ts';

/** A block is emptied, unless it holds nothing but directives. */
export const block = {
  name: 'block',
  strykerName: 'BlockStatement',
  propose(node) {
    if (node.type !== 'BlockStatement') return [];
    return node.body.every((statement) => 'directive' in statement && statement.directive) ? [] : ['{}'];
  },
} as const satisfies MutationOperator;
