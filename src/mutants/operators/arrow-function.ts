import type { MutationOperator } from './operator.ts';

/** `() => a` becomes `() => undefined`. */
export const arrowFunction = {
  name: 'arrow-function',
  strykerName: 'ArrowFunction',
  propose(node, { ancestors }) {
    const parent = ancestors.at(-1);
    const isBody = parent?.type === 'ArrowFunctionExpression' && parent.body === node;
    return isBody && node.type !== 'BlockStatement' ? ['undefined'] : [];
  },
} as const satisfies MutationOperator;
