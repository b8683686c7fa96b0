import type { MutationOperator } from './operator.ts';
import { textOf } from './syntax.ts';

/** `++` and `--` change places. */
export const update = {
  name: 'update',
  strykerName: 'UpdateOperator',
  propose(node, { text }) {
    if (node.type !== 'UpdateExpression') return [];
    const sign = node.operator === '++' ? '--' : '++';
    const operand = textOf(node.argument, text);
    return [node.prefix ? sign + operand : operand + sign];
  },
} as const satisfies MutationOperator;
