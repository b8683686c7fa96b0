// Finds the smallest expressions and statements in which two versions of a script differ.
import type { Node } from 'oxc-parser';
import { isPropertyName, type Script } from '../nodes.ts';
import { childKeys, childrenAt } from '../parse.ts';

export interface NodeChange {
  /** The old node, then the nodes around it, outwards. */
  path: [Node, ...Node[]];
  /** What takes its place. Absent if it is an expression whose statement was removed. */
  after?: Node;
}

/** Members whose node names or binds something, and so cannot give way to another expression. */
const NAMING_KEYS = /^(?:id|params?|label|source|quasi|local|imported|exported)$/;
const CHAIN_KEYS = /^(?:object|callee|expression)$/;

/** Undefined if the difference lies in no expression or statement, as for a changed import. */
export function changesBetween(before: Script, after: Script): NodeChange[] | undefined {
  const compare = (path: NodeChange['path'], next: Node, key: string): NodeChange[] | undefined => {
    const [node, parent] = path;
    const text = textOf(before, node);
    if (text === textOf(after, next)) return [];
    if (node.type === 'ExpressionStatement' && next.type === 'EmptyStatement')
      return [{ path: [node.expression, ...path] }];
    const inner = childPairs(node, next)?.map(([child, other, at]) => compare([child, ...path], other, at));
    if (inner?.every((changes) => changes !== undefined)) return inner.flat();
    return parent && isReplaceable(node, parent, key, text) ? [{ path, after: next }] : undefined;
  };
  return compare([before.program], after.program, '');
}

export function textOf({ text }: Script, { start, end }: Node): string {
  return text.slice(start, end);
}

export function isExpression({ type }: Node): boolean {
  return /Expression$|^(?:Identifier|Literal|TemplateLiteral)$/.test(type);
}

/** The children of two nodes side by side. Undefined if the nodes differ in more than their children. */
function childPairs(a: Node, b: Node): [Node, Node, string][] | undefined {
  if (ownPartOf(a) !== ownPartOf(b)) return undefined;
  return childKeys(a).flatMap((key) =>
    childrenAt(a, key).flatMap((child, at): [Node, Node, string][] =>
      child ? [[child, childrenAt(b, key)[at] as Node, key]] : [],
    ),
  );
}

/** A node without its place, and with only a mark for each child. */
function ownPartOf(node: Node): string {
  const keys = childKeys(node);
  const members = Object.entries(node).filter(([key]) => key !== 'start' && key !== 'end');
  return JSON.stringify(
    members.map(([key, value]) =>
      keys.includes(key) ? childrenAt(node, key).map(Boolean) : (value as unknown),
    ),
    (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value),
  );
}

function isReplaceable(node: Node, parent: Node, key: string, text: string): boolean {
  if (/Statement$|^VariableDeclaration$/.test(node.type)) return !/^(?:init|left|declaration)$/.test(key);
  if (!isExpression(node) || NAMING_KEYS.test(key) || isPropertyName(node, parent)) return false;
  if (parent.type === 'MethodDefinition') return false;
  if (parent.type === 'Property' && (parent.shorthand || parent.method || parent.kind !== 'init'))
    return false;
  // Brackets around a part of an optional chain would end its short circuit.
  return !(text.includes('?.') && CHAIN_KEYS.test(key) && parent.type !== 'ExpressionStatement');
}
