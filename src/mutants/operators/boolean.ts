import type { MutationOperator } from './operator.ts';
import { withoutSign } from './syntax.ts';

/** `true` and `false` change places, and `!a` becomes `a`. */
export const boolean = {
  name: 'boolean',
  strykerName: 'BooleanLiteral',
  propose(node, { text }) {
    if (node.type === 'UnaryExpression' && node.operator === '!') return [withoutSign(node, text)];
    return node.type === 'Literal' && typeof node.value === 'boolean' ? [String(!node.value)] : [];
  },
} as const satisfies MutationOperator;
