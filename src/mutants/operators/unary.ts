import type { MutationOperator } from './operator.ts';
import { textOf, withoutSign } from './syntax.ts';

/** `+a` and `-a` change places, and `~a` becomes `a`. */
export const unary = {
  name: 'unary',
  strykerName: 'UnaryOperator',
  propose(node, { text }) {
    if (node.type !== 'UnaryExpression') return [];
    if (node.operator === '~') return [withoutSign(node, text)];
    if (node.operator !== '+' && node.operator !== '-') return [];
    const operand = textOf(node.argument, text);
    const sign = node.operator === '+' ? '-' : '+';
    return [/^[-+]/.test(operand) ? `${sign} ${operand}` : sign + operand];
  },
} as const satisfies MutationOperator;
