import type { MutationOperator } from './operator.ts';

/** A decorator is removed. */
export const decorator = {
  name: 'decorator',
  propose: (node) => (node.type === 'Decorator' ? [''] : []),
} as const satisfies MutationOperator;
