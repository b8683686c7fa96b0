import type { Node } from 'oxc-parser';
import type { MutationOperator } from './operator.ts';
import { textOf, withSign } from './syntax.ts';

/** `&&` becomes `||`, and the other two become `&&`. */
export const logical = {
  name: 'logical',
  strykerName: 'LogicalOperator',
  propose(node, { ancestors, text }) {
    if (node.type !== 'LogicalExpression') return [];
    const sign = node.operator === '&&' ? '||' : '&&';
    // The three signs differ in precedence, and `??` may not stand beside the others.
    const sideText = (side: Node): string =>
      side.type === 'LogicalExpression' && side.operator !== '&&'
        ? `(${textOf(side, text)})`
        : textOf(side, text);
    const code = withSign(node, sign, text, sideText);
    const parent = ancestors.at(-1);
    const needsBrackets = parent?.type === 'LogicalExpression' && (parent.operator !== '||' || sign !== '&&');
    return [needsBrackets ? `(${code})` : code];
  },
} as const satisfies MutationOperator;
