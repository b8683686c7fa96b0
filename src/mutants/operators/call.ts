import type { Node } from 'oxc-parser';
import { pathOf, unwrapped } from '../../source/nodes.ts';
import type { MutationOperator } from './operator.ts';
import { textOf } from './syntax.ts';

/** A statement that only calls a function is removed. */
export const call = {
  name: 'call',
  strykerName: 'CallExpression',
  propose(node, { ancestors, text }) {
    if (node.type !== 'ExpressionStatement' || !isPlainCall(node.expression)) return [];
    const parent = ancestors.at(-1);
    // Emptying its block is the same mutant.
    const isAlone = parent?.type === 'BlockStatement' && parent.body.length === 1;
    return isAlone || /^super\b/.test(textOf(node, text)) ? [] : [';'];
  },
} as const satisfies MutationOperator;

function isPlainCall(expression: Node): boolean {
  const node = unwrapped(expression);
  if (node.type === 'AwaitExpression') return isPlainCall(node.argument);
  if (node.type === 'ChainExpression') return isPlainCall(node.expression);
  return node.type === 'CallExpression' && pathOf(node.callee).join('.') !== 'require';
}
