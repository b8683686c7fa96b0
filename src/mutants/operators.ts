import type { CallExpression, LogicalExpression, Node } from 'oxc-parser';
import { nameOf, pathOf, unwrapped } from '../source/nodes.ts';
import type { Operator, Proposal } from './mutant.ts';
import { regexVariants } from './regex-operator.ts';

/** A node in its place. */
export interface Spot {
  node: Node;
  /** The innermost last. */
  ancestors: readonly Node[];
  text: string;
}

const FILLER = 'Redproof';
const swaps = (table: string): Map<string, string[]> =>
  new Map(
    table.split(/,\s*/).map((row): [string, string[]] => [row.split(' ')[0] ?? '', row.split(' ').slice(1)]),
  );

const ARITHMETIC = swaps('+ -, - +, * /, / *, % *');
const EQUALITY = swaps('< <= >=, <= < >, > >= <=, >= > <, == !=, != ==, === !==, !== ===');
const LOGICAL = swaps('&& ||, || &&, ?? &&');
const ASSIGNMENT = swaps(
  '+= -=, -= +=, *= /=, /= *=, %= *=, <<= >>=, >>= <<=, &= |=, |= &=, &&= ||=, ||= &&=, ??= &&=',
);
const OPPOSITES = swaps(
  `startsWith endsWith, endsWith startsWith, every some, some every, min max, max min, toLowerCase toUpperCase,
   toUpperCase toLowerCase, toLocaleLowerCase toLocaleUpperCase, toLocaleUpperCase toLocaleLowerCase, trimStart trimEnd,
   trimEnd trimStart, setDate setTime, setTime setDate, setFullYear setMonth, setMonth setFullYear, setHours setMinutes,
   setMinutes setHours, setSeconds setMilliseconds, setMilliseconds setSeconds, setUTCDate setTime, setUTCFullYear setUTCMonth,
   setUTCMonth setUTCFullYear, setUTCHours setUTCMinutes, setUTCMinutes setUTCHours, setUTCSeconds setUTCMilliseconds,
   setUTCMilliseconds setUTCSeconds`,
);
const DROPPED_METHODS = new Set([
  'charAt',
  'filter',
  'reverse',
  'slice',
  'sort',
  'substr',
  'substring',
  'trim',
]);
const LOOP = /^(?:While|DoWhile|For)Statement$/;

/** Every mutation of one node. The text of each can stand in the node's place as it is. */
export function proposalsAt(spot: Spot): Proposal[] {
  const { node, text } = spot;
  const own = text.slice(node.start, node.end);
  const all = [...conditionals(spot), ...byKind(spot), ...structural(spot)];
  return all
    .map(([operator, replacement, { start, end } = node]) => ({ operator, text: replacement, start, end }))
    .filter((proposal) => proposal.text !== own || proposal.start !== node.start);
}

type Draft = [operator: Operator, text: string, range?: { start: number; end: number }];

/** The ancestor that a node belongs to, past any brackets around it. */
export function ownerOf({ node, ancestors }: Spot): { owner?: Node; child: Node } {
  const at = ancestors.findLastIndex(({ type }) => type !== 'ParenthesizedExpression');
  return { owner: ancestors[at], child: ancestors[at + 1] ?? node };
}

function conditionals(spot: Spot): Draft[] {
  const { node } = spot;
  const { owner, child } = ownerOf(spot);
  const as = (...values: string[]): Draft[] => values.map((value) => ['conditional', value]);
  if (node.type === 'ParenthesizedExpression') return [];
  if (owner && 'test' in owner && owner.test === child && owner.type !== 'SwitchCase')
    return LOOP.test(owner.type) ? as('false') : as('true', 'false');
  const isBoolean =
    (node.type === 'BinaryExpression' && EQUALITY.has(node.operator)) ||
    (node.type === 'LogicalExpression' && node.operator !== '??');
  if (!isBoolean) return [];
  // The other value would decide the whole, which is a mutant of its own.
  if (owner?.type === 'LogicalExpression' && owner.operator !== '??')
    return as(owner.operator === '&&' ? 'true' : 'false');
  return as('true', 'false');
}

function byKind(spot: Spot): Draft[] {
  const { node, text } = spot;
  const slice = ({ start, end }: { start: number; end: number }): string => text.slice(start, end);
  const swapped = (
    operator: Operator,
    table: Map<string, string[]>,
    sides: { left: Node; right: Node; operator: string },
  ): Draft[] =>
    (table.get(sides.operator) ?? []).map((sign) => [operator, withSign(text, node, sides, sign)]);
  switch (node.type) {
    case 'BinaryExpression':
      return [
        ...(joinsText(node) ? [] : swapped('arithmetic', ARITHMETIC, node)),
        ...swapped('equality', EQUALITY, node),
      ];
    case 'AssignmentExpression':
      return isText(node.right) && node.operator === '+=' ? [] : swapped('assignment', ASSIGNMENT, node);
    case 'LogicalExpression':
      return (LOGICAL.get(node.operator) ?? []).map((sign) => ['logical', logical(spot, node, sign)]);
    case 'UnaryExpression': {
      const operand = slice(node.argument);
      if (node.operator === '!' || node.operator === '~')
        return [
          [
            node.operator === '!' ? 'boolean' : 'unary',
            /^(?:[{]|function\b|class\b)/.test(operand) ? `(${operand})` : operand,
          ],
        ];
      return node.operator === '+' || node.operator === '-'
        ? [['unary', `${node.operator === '+' ? '-' : '+'}${/^[-+]/.test(operand) ? ' ' : ''}${operand}`]]
        : [];
    }
    case 'UpdateExpression': {
      const sign = node.operator === '++' ? '--' : '++';
      return [['update', node.prefix ? sign + slice(node.argument) : slice(node.argument) + sign]];
    }
    case 'Literal':
      if ('regex' in node) return regexVariants(slice(node)).map((variant) => ['regex', variant]);
      if (typeof node.value === 'boolean') return [['boolean', String(!node.value)]];
      return typeof node.value === 'string'
        ? [['string', quoted(text.charAt(node.start), node.value === '')]]
        : [];
    case 'TemplateLiteral':
      return [['string', quoted('`', node.end - node.start === 2)]];
    case 'ArrayExpression':
      return [['array', node.elements.length > 0 ? '[]' : `['${FILLER}']`]];
    case 'ObjectExpression':
      return node.properties.length > 0 ? [['object', '{}']] : [];
    case 'NewExpression':
    case 'CallExpression':
      if (pathOf(node.callee).join('.') === 'Array')
        return [
          ['array', `${text.slice(node.start, node.callee.end)}(${node.arguments.length > 0 ? '' : '[]'})`],
        ];
      return node.type === 'CallExpression'
        ? [...methods(node, text), ...unchained(node, node.callee, text)]
        : [];
    case 'MemberExpression':
      return unchained(node, node.object, text);
    default:
      return [];
  }
}

function structural({ node, ancestors, text }: Spot): Draft[] {
  const parent = ancestors.at(-1);
  const drafts: Draft[] = [];
  if (parent?.type === 'ArrowFunctionExpression' && parent.body === node && node.type !== 'BlockStatement')
    drafts.push(['arrow-function', 'undefined']);
  if (
    node.type === 'BlockStatement' &&
    node.body.some((statement) => !('directive' in statement && statement.directive))
  )
    drafts.push(['block', '{}']);
  if (node.type === 'SwitchCase' && node.consequent.length > 0)
    drafts.push(['conditional', ';', { start: node.consequent[0]?.start ?? node.end, end: node.end }]);
  if (node.type === 'ExpressionStatement' && isPlainCall(node.expression)) {
    // Emptying its block is the same mutant.
    const alone = parent?.type === 'BlockStatement' && parent.body.length === 1;
    if (!alone && !/^super\b/.test(text.slice(node.start, node.end))) drafts.push(['call', ';']);
  }
  return drafts;
}

function isPlainCall(expression: Node): boolean {
  const node = unwrapped(expression);
  if (node.type === 'AwaitExpression') return isPlainCall(node.argument);
  if (node.type === 'ChainExpression') return isPlainCall(node.expression);
  return node.type === 'CallExpression' && pathOf(node.callee).join('.') !== 'require';
}

/** Comments and line breaks between the sides stay. Spaces keep the sign from running into a neighbour. */
function withSign(
  text: string,
  whole: Node,
  { left, right, operator }: { left: Node; right: Node; operator: string },
  sign: string,
  wrap = (side: Node): string => text.slice(side.start, side.end),
): string {
  const gap = text.slice(left.end, right.start);
  const at = gap.replace(/\/\*[^]*?\*\/|\/\/.*/g, (comment) => ' '.repeat(comment.length)).indexOf(operator);
  const between =
    gap === operator && /^[-+*/!=<>]/.test(text.charAt(right.start))
      ? ` ${sign} `
      : gap.slice(0, at) + sign + gap.slice(at + operator.length);
  return text.slice(whole.start, left.start) + wrap(left) + between + wrap(right);
}

/** The three operators differ in precedence, and `??` may not stand beside the others. */
function logical({ ancestors, text }: Spot, node: LogicalExpression, sign: string): string {
  const wrap = (side: Node): string => {
    const code = text.slice(side.start, side.end);
    return side.type === 'LogicalExpression' && side.operator !== '&&' ? `(${code})` : code;
  };
  const code = withSign(text, node, node, sign, wrap);
  const parent = ancestors.at(-1);
  return parent?.type === 'LogicalExpression' && (parent.operator !== '||' || sign !== '&&')
    ? `(${code})`
    : code;
}

function methods(node: CallExpression, text: string): Draft[] {
  const { callee } = node;
  const name = callee.type === 'MemberExpression' && !callee.computed ? nameOf(callee.property) : undefined;
  if (callee.type !== 'MemberExpression' || name === undefined || callee.object.type === 'Super') return [];
  if (DROPPED_METHODS.has(name)) return [['method', text.slice(callee.object.start, callee.object.end)]];
  return (OPPOSITES.get(name) ?? []).map((other) => [
    'method',
    text.slice(node.start, callee.property.start) + other + text.slice(callee.property.end, node.end),
  ]);
}

function unchained(node: Node & { optional: boolean }, before: Node, text: string): Draft[] {
  if (!node.optional) return [];
  const dot = node.type === 'MemberExpression' && !node.computed ? '.' : '';
  return [
    [
      'optional-chaining',
      text.slice(node.start, before.end) +
        text.slice(before.end, node.end).replace(/^((?:\s|\/\*[^]*?\*\/|\/\/.*)*)\?\./, `$1${dot}`),
    ],
  ];
}

function quoted(quote: string, fill: boolean): string {
  return quote + (fill ? FILLER : '') + quote;
}

function isText(node: Node): boolean {
  return node.type === 'TemplateLiteral' || (node.type === 'Literal' && typeof node.value === 'string');
}

function joinsText({ left, right }: { left: Node; right: Node }): boolean {
  return isText(right) || isText(left.type === 'BinaryExpression' ? left.right : left);
}
