// Reading and rewriting syntax, as several operators need it.
import type { Node } from 'oxc-parser';
import { pathOf } from '../../source/nodes.ts';
import type { NodeInContext } from './operator.ts';

/** What is put into an empty string or array. */
export const FILLER = 'Redproof';

/** For each sign or name, those that take its place. */
export type Swaps = ReadonlyMap<string, readonly string[]>;

export function swaps(table: Record<string, string | string[]>): Swaps {
  return new Map(Object.entries(table).map(([from, to]) => [from, [to].flat()]));
}

export function textOf({ start, end }: Node, text: string): string {
  return text.slice(start, end);
}

/** The ancestor that a node belongs to, past any brackets around it. */
export function ownerOf({ node, ancestors }: NodeInContext): { owner?: Node; child: Node } {
  const at = ancestors.findLastIndex(({ type }) => type !== 'ParenthesizedExpression');
  return { owner: ancestors[at], child: ancestors[at + 1] ?? node };
}

export function isStringLiteral(node: Node): boolean {
  return node.type === 'TemplateLiteral' || (node.type === 'Literal' && typeof node.value === 'string');
}

export function callsArray({ callee }: { callee: Node }): boolean {
  return pathOf(callee).join('.') === 'Array';
}

/** The operand of a unary sign, in brackets where it could otherwise be read as a block or a declaration. */
export function withoutSign({ argument }: { argument: Node }, text: string): string {
  const operand = textOf(argument, text);
  return /^(?:[{]|function\b|class\b)/.test(operand) ? `(${operand})` : operand;
}

type TwoSided = Node & { left: Node; right: Node; operator: string };

/** The expression once with each sign that the table puts in place of its own. */
export function withSwappedSigns(node: TwoSided, table: Swaps, text: string): string[] {
  return (table.get(node.operator) ?? []).map((sign) => withSign(node, sign, text));
}

/** Comments and line breaks between the sides stay. Spaces keep the sign from running into a neighbour. */
export function withSign(
  { start, left, right, operator }: TwoSided,
  sign: string,
  text: string,
  sideText = (side: Node): string => textOf(side, text),
): string {
  const gap = text.slice(left.end, right.start);
  const at = gap.replace(/\/\*[^]*?\*\/|\/\/.*/g, (comment) => ' '.repeat(comment.length)).indexOf(operator);
  const between =
    gap === operator && /^[-+*/!=<>]/.test(text.charAt(right.start))
      ? ` ${sign} `
      : gap.slice(0, at) + sign + gap.slice(at + operator.length).replace(/^\//, ' /');
  return text.slice(start, left.start) + sideText(left) + between + sideText(right);
}
