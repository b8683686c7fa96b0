import type { MutationOperator } from './operator.ts';
import { isStringLiteral, swaps, withSwappedSigns } from './syntax.ts';

const SIGNS = swaps({
  '+=': '-=',
  '-=': '+=',
  '*=': '/=',
  '/=': '*=',
  '%=': '*=',
  '<<=': '>>=',
  '>>=': '<<=',
  '&=': '|=',
  '|=': '&=',
  '&&=': '||=',
  '||=': '&&=',
  '??=': '&&=',
});

/** `a += b` becomes `a -= b`, unless it appends a string. */
export const assignment = {
  name: 'assignment',
  strykerName: 'AssignmentOperator',
  propose(node, { text }) {
    if (node.type !== 'AssignmentExpression') return [];
    const appendsString = node.operator === '+=' && isStringLiteral(node.right);
    return appendsString ? [] : withSwappedSigns(node, SIGNS, text);
  },
} as const satisfies MutationOperator;
