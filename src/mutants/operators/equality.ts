import type { MutationOperator } from './operator.ts';
import { swaps, withSwappedSigns } from './syntax.ts';

export const COMPARISONS = swaps({
  '<': ['<=', '>='],
  '<=': ['<', '>'],
  '>': ['>=', '<='],
  '>=': ['>', '<'],
  '==': '!=',
  '!=': '==',
  '===': '!==',
  '!==': '===',
});

/** A comparison is negated, or its boundary moves. */
export const equality = {
  name: 'equality',
  strykerName: 'EqualityOperator',
  propose(node, { text }) {
    return node.type === 'BinaryExpression' ? withSwappedSigns(node, COMPARISONS, text) : [];
  },
} as const satisfies MutationOperator;
