import type { Node, Program } from 'oxc-parser';
import { childrenOf, isFunction, nameOf } from './nodes.ts';
import { childrenAt } from './parse.ts';

/** A function with a body. Its parameters belong to the code around it, since they run before any probe. */
export interface FunctionNode {
  node: Node;
  body: Node;
  /**
   * The function's position among the nested functions, such as `2.0`. An edit inside one body
   * changes no key outside it.
   */
  key: string;
  name: string;
  inner: FunctionNode[];
}

/** The outermost functions, in source order. */
export function functionTree(program: Program): FunctionNode[] {
  const outermost: FunctionNode[] = [];
  collect(program, undefined, outermost, '');
  return outermost;
}

/**
 * Lists each function before those inside it. Probes and fingerprints number functions in this
 * order.
 */
export function flattened(functions: readonly FunctionNode[]): FunctionNode[] {
  return functions.flatMap((found) => [found, ...flattened(found.inner)]);
}

function collect(node: Node, parent: Node | undefined, into: FunctionNode[], prefix: string): void {
  const [body] = isFunction(node) ? childrenAt(node, 'body') : [];
  for (const child of childrenOf(node)) if (child !== body) collect(child, node, into, prefix);
  if (!body) return;
  const key = `${prefix}${into.length}`;
  const found: FunctionNode = { node, body, key, name: labelOf(node) ?? labelOf(parent) ?? '', inner: [] };
  into.push(found);
  collect(body, node, found.inner, `${key}.`);
}

function labelOf(node: Node | undefined): string | undefined {
  const [label] = node
    ? [...childrenAt(node, 'id'), ...childrenAt(node, 'key')].filter((child) => !!child)
    : [];
  return label && nameOf(label);
}
