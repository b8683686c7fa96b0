import type { Node } from 'oxc-parser';
import type { MutationOperator } from './operator.ts';
import { isStringLiteral, swaps, withSwappedSigns } from './syntax.ts';

const SIGNS = swaps({ '+': '-', '-': '+', '*': '/', '/': '*', '%': '*' });

/** `a + b` becomes `a - b`, unless it joins strings. */
export const arithmetic = {
  name: 'arithmetic',
  strykerName: 'ArithmeticOperator',
  propose(node, { text }) {
    if (node.type !== 'BinaryExpression' || joinsStrings(node)) return [];
    return withSwappedSigns(node, SIGNS, text);
  },
} as const satisfies MutationOperator;

function joinsStrings({ left, right }: { left: Node; right: Node }): boolean {
  return isStringLiteral(right) || isStringLiteral(left.type === 'BinaryExpression' ? left.right : left);
}
