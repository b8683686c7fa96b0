import type { MutationOperator } from './operator.ts';

/** An object loses its members. */
export const object = {
  name: 'object',
  strykerName: 'ObjectLiteral',
  propose: (node) => (node.type === 'ObjectExpression' && node.properties.length > 0 ? ['{}'] : []),
} as const satisfies MutationOperator;
