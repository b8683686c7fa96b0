// Tells whether a node of a build is a node of its source with only types dropped and variables renamed.
import type { Node } from 'oxc-parser';
import { isTypeOnly } from '../erased.ts';
import { isFunction, isPropertyName, nameOf, stringOf, TYPE_KEYS, unwrapped } from '../nodes.ts';
import { childKeys, childrenAt } from '../parse.ts';

/** For each node of the source, the node that it became. */
export type Counterparts = Map<Node, Node>;

const MEANINGFUL = ['operator', 'prefix', 'computed', 'async', 'generator', 'delegate', 'await', 'static'];

/**
 * Undefined if the two differ. The bodies of functions are paired without being compared, except for those
 * among `opened`.
 */
export function counterpartsOf(source: Node, built: Node, opened: readonly Node[]): Counterparts | undefined {
  const pairs: Counterparts = new Map();
  const match = (written: Node, made: Node, parent?: Node): boolean => {
    const [a, b] = [unwrapped(written), unwrapped(made)];
    pairs.set(a, made).set(written, made);
    if (a.type === 'PrivateIdentifier') return b.type === a.type;
    if (isPropertyName(a, parent)) return nameOf(a) === nameOf(b);
    if (constantOf(a) !== undefined) return constantOf(a) === constantOf(b);
    if (a.type === 'Identifier') return b.type === a.type || isImportedAs(a.name, b);
    if (a.type !== b.type || traitsOf(a) !== traitsOf(b)) return false;
    return childKeys(a).every((key) => {
      const [olds, news] = [childrenAt(a, key).filter(isKept), childrenAt(b, key)];
      if (TYPE_KEYS.has(key) || (key === 'decorators' && !olds.some(Boolean))) return true;
      // A minifier drops the name of a function that does not use it.
      if (key === 'id' && isFunction(a)) return true;
      return (
        olds.length === news.length &&
        olds.every((child, at) => {
          const other = news[at];
          if (!child || !other) return !child && !other;
          if (key !== 'body' || !isFunction(a) || opened.includes(child)) return match(child, other, a);
          pairs.set(child, other);
          return true;
        })
      );
    });
  };
  return match(source, built) ? pairs : undefined;
}

/** Whether the node is `module.name` or `(0, module.name)`, as CommonJS output spells an import or export. */
export function isImportedAs(name: string, built: Node): boolean {
  const node = unwrapped(built);
  if (node.type === 'SequenceExpression') {
    const [first, second, ...more] = node.expressions;
    return first?.type === 'Literal' && !!second && more.length === 0 && isImportedAs(name, second);
  }
  return node.type === 'MemberExpression' && nameOf(node.property, node.computed) === name;
}

/** A text that is equal for all spellings of one constant, such as `true` and `!0`. */
export function constantOf(node: Node): string | undefined {
  const text = stringOf(node);
  if (text !== undefined) return JSON.stringify(text);
  if (node.type === 'Literal')
    return 'regex' in node || 'bigint' in node ? String(node.raw) : String(node.value);
  if (node.type === 'Identifier') return node.name === 'undefined' ? node.name : undefined;
  if (node.type !== 'UnaryExpression' || node.argument.type !== 'Literal') return undefined;
  if (node.operator === '!') return String(!node.argument.value);
  return node.operator === 'void' ? 'undefined' : undefined;
}

function isKept(node: Node | null): boolean {
  return !node || !isTypeOnly(node);
}

function traitsOf(node: Node): string {
  if (node.type === 'TemplateElement') return node.value.cooked ?? '';
  const isOptional = (node.type === 'MemberExpression' || node.type === 'CallExpression') && node.optional;
  return [
    isOptional,
    ...MEANINGFUL.map((key) => Reflect.get(node, key) as string | boolean | undefined),
  ].join();
}
