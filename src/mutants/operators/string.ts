import type { MutationOperator } from './operator.ts';
import { FILLER, isStringLiteral } from './syntax.ts';

/** A string is emptied, and an empty one is filled. */
export const string = {
  name: 'string',
  strykerName: 'StringLiteral',
  propose(node, { text }) {
    if (!isStringLiteral(node)) return [];
    const quote = text.charAt(node.start);
    const isEmpty = node.type === 'Literal' ? node.value === '' : node.end - node.start === 2;
    return [quote + (isEmpty ? FILLER : '') + quote];
  },
} as const satisfies MutationOperator;
