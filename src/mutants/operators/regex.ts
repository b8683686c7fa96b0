import { parseRegExpLiteral, visitRegExpAST, type AST } from '@eslint-community/regexpp';
import type { MutationOperator } from './operator.ts';
import { textOf } from './syntax.ts';

/** A regular expression loses an anchor or a quantifier, or has one part negated. */
export const regex = {
  name: 'regex',
  strykerName: 'Regex',
  propose: (node, { text }) =>
    node.type === 'Literal' && 'regex' in node ? variantsOf(textOf(node, text)) : [],
} as const satisfies MutationOperator;

function variantsOf(literal: string): string[] {
  const tree = parsed(literal);
  const variants: string[] = [];
  const replace = (start: number, end: number, text: string): void =>
    void variants.push(literal.slice(0, start) + text + literal.slice(end));
  if (!tree) return [];
  visitRegExpAST(tree, {
    onAssertionEnter({ kind, start, end, raw }) {
      if (kind === 'start' || kind === 'end') replace(start, end, '');
      else if (kind !== 'word')
        replace(
          start,
          end,
          raw.replace(/[=!]/, (sign) => (sign === '=' ? '!' : '=')),
        );
    },
    onCharacterClassEnter: ({ start, negate }) =>
      replace(start, start + (negate ? 2 : 1), negate ? '[' : '[^'),
    onCharacterSetEnter({ kind, start, raw }) {
      const letter = raw.charAt(1);
      if (kind !== 'any')
        replace(
          start + 1,
          start + 2,
          letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase(),
        );
    },
    onQuantifierEnter: ({ element, end }) => replace(element.end, end, ''),
  });
  return variants.filter((variant) => parsed(variant) && !variant.startsWith('/*'));
}

function parsed(literal: string): AST.RegExpLiteral | undefined {
  try {
    return parseRegExpLiteral(literal);
  } catch {
    return undefined;
  }
}
