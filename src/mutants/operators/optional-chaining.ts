import type { MutationOperator } from './operator.ts';
import { callsArray } from './syntax.ts';

const SIGN_AFTER_COMMENTS = /^((?:\s|\/\*[^]*?\*\/|\/\/.*)*)\?\./;

/** `a?.b` becomes `a.b`. */
export const optionalChaining = {
  name: 'optional-chaining',
  strykerName: 'OptionalChaining',
  propose(node, { text }) {
    if ((node.type !== 'MemberExpression' && node.type !== 'CallExpression') || !node.optional) return [];
    if (node.type === 'CallExpression' && callsArray(node)) return [];
    const { end } = node.type === 'MemberExpression' ? node.object : node.callee;
    const dot = node.type === 'MemberExpression' && !node.computed ? '.' : '';
    return [text.slice(node.start, end) + text.slice(end, node.end).replace(SIGN_AFTER_COMMENTS, `$1${dot}`)];
  },
} as const satisfies MutationOperator;
