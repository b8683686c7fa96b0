import type { MutationOperator } from './operator.ts';
import { callsArray, FILLER } from './syntax.ts';

/** An array is emptied, and an empty one is filled. */
export const array = {
  name: 'array',
  strykerName: 'ArrayDeclaration',
  propose(node, { text }) {
    if (node.type === 'ArrayExpression') return [node.elements.length > 0 ? '[]' : `['${FILLER}']`];
    if ((node.type !== 'NewExpression' && node.type !== 'CallExpression') || !callsArray(node)) return [];
    return [`${text.slice(node.start, node.callee.end)}(${node.arguments.length > 0 ? '' : '[]'})`];
  },
} as const satisfies MutationOperator;
