import { COMPARISONS } from './equality.ts';
import type { MutationOperator } from './operator.ts';
import { ownerOf } from './syntax.ts';

const LOOPS = new Set(['WhileStatement', 'DoWhileStatement', 'ForStatement']);

/** A condition becomes `true` or `false`, and a `case` loses its statements. */
export const conditional = {
  name: 'conditional',
  strykerName: 'ConditionalExpression',
  propose(node, context) {
    if (node.type === 'ParenthesizedExpression') return [];
    if (node.type === 'SwitchCase') {
      const [first] = node.consequent;
      return first ? [{ text: ';', start: first.start, end: node.end }] : [];
    }
    const { owner, child } = ownerOf({ node, ...context });
    if (owner && 'test' in owner && owner.test === child && owner.type !== 'SwitchCase')
      return LOOPS.has(owner.type) ? ['false'] : ['true', 'false'];
    const isBoolean =
      (node.type === 'BinaryExpression' && COMPARISONS.has(node.operator)) ||
      (node.type === 'LogicalExpression' && node.operator !== '??');
    if (!isBoolean) return [];
    // The other value would decide the whole expression, which has that mutant already.
    if (owner?.type === 'LogicalExpression' && owner.operator !== '??')
      return [owner.operator === '&&' ? 'true' : 'false'];
    return ['true', 'false'];
  },
} as const satisfies MutationOperator;
