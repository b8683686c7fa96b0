// Helpers for walking and reading syntax trees.
import type { Node, Program } from 'oxc-parser';
import { childKeys, childrenAt, parse } from './parse.ts';

/** A script that parsed. */
export interface Script {
  text: string;
  program: Program;
}

/** Members of a node that hold nothing but types. */
export const TYPE_KEYS: ReadonlySet<string> = new Set([
  'typeAnnotation',
  'typeParameters',
  'typeArguments',
  'superTypeArguments',
  'returnType',
  'implements',
]);

export function scriptOf(file: string, text: string | undefined): Script | undefined {
  if (text === undefined) return undefined;
  const parsed = parse(file, text);
  return parsed.kind === 'parsed' ? { text, program: parsed.program } : undefined;
}

export function childrenOf(node: Node): Node[] {
  return childKeys(node).flatMap((key) => childrenAt(node, key).filter((child) => child !== null));
}

/** Visits a node and all below it, parents first. Returning false leaves a node's children out. */
export function walk(node: Node, visit: (node: Node, parent?: Node) => boolean | void, parent?: Node): void {
  if (visit(node, parent) === false) return;
  for (const child of childrenOf(node)) walk(child, visit, node);
}

export function hasDecorator({ text, program }: Script): boolean {
  let found = false;
  if (text.includes('@')) walk(program, (node) => !(found ||= node.type === 'Decorator'));
  return found;
}

/** The expression inside parentheses and type assertions. */
export function unwrapped(node: Node): Node {
  switch (node.type) {
    case 'ParenthesizedExpression':
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
    case 'TSTypeAssertion':
    case 'TSInstantiationExpression':
      return unwrapped(node.expression);
    default:
      return node;
  }
}

export function isFunction(node: Node): node is Node & { params: Node[] } {
  return ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'].includes(node.type);
}

/** The value of a string literal, or of a template without holes. */
export function stringOf(node: Node | null | undefined): string | undefined {
  if (node?.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  if (node?.type !== 'TemplateLiteral' || node.expressions.length > 0) return undefined;
  return node.quasis[0]?.value.cooked ?? undefined;
}

/** The name that a key or a property spells, unless it is computed at run time. */
export function nameOf(key: Node, computed = false): string | undefined {
  if (key.type === 'PrivateIdentifier') return `#${key.name}`;
  if (key.type === 'Identifier' || key.type === 'JSXIdentifier') return computed ? undefined : key.name;
  return stringOf(key);
}

/** The parts of a chain such as `module.exports.fee`. Empty for any other expression. */
export function pathOf(expression: Node): string[] {
  const node = unwrapped(expression);
  if (node.type === 'Identifier') return [node.name];
  if (node.type !== 'MemberExpression') return [];
  const [owner, name] = [pathOf(node.object), nameOf(node.property, node.computed)];
  return owner.length > 0 && name !== undefined ? [...owner, name] : [];
}

/** The variables that a pattern binds. */
export function boundNames(pattern: Node): string[] {
  switch (pattern.type) {
    case 'Identifier':
      return [pattern.name];
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'Property':
      return boundNames(pattern.value);
    case 'ObjectPattern':
    case 'ArrayPattern':
    case 'RestElement':
      return childrenOf(pattern).flatMap(boundNames);
    default:
      return [];
  }
}

/** Whether an identifier only names a property, and so refers to no variable. */
export function isPropertyName(node: Node, parent: Node | undefined): boolean {
  if (!parent || ('computed' in parent && parent.computed)) return false;
  if (parent.type === 'Property' && parent.shorthand) return false;
  return ('property' in parent && parent.property === node) || ('key' in parent && parent.key === node);
}

/** The variables that code refers to, whatever their scope. */
export function variablesIn(root: Node): Set<string> {
  const names = new Set<string>();
  walk(root, (node, parent) => {
    const named = node.type === 'Identifier' || node.type === 'JSXIdentifier';
    if (named && !isPropertyName(node, parent)) names.add(node.name);
  });
  return names;
}
