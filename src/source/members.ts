// Lists the members of a module's top-level classes, enums and objects.
import type { Class, Node, ObjectExpression } from 'oxc-parser';
import { isTypeOnly } from './erased.ts';
import { isFunction, nameOf, pathOf, unwrapped, walk } from './nodes.ts';

/** A member of a top-level class or enum, or a method of a top-level object. */
export interface Member {
  /** The variable or export that holds the member. */
  owner: string;
  /** A computed name is spelled as in the source, in brackets. */
  name: string;
  /** Tells a getter from a setter, and a static member from one of the instance. */
  key: string;
  node: Node;
  statement: Node;
  /**
   * The class, enum or object body that lists the member. Absent if a statement assigns it, as in
   * `Cart.prototype.empty = …`.
   */
  container?: Node;
  code: string;
}

/** A top-level class, enum or object, with the node between whose braces its members stand. */
export interface Owner {
  name: string;
  node: Node;
  container: Node;
}

export function membersOf(statement: Node, text: string): Member[] {
  const member = (owner: string, name: string, kind: string, node: Node, container?: Node): Member => ({
    owner,
    name,
    key: JSON.stringify([owner, kind, name]),
    node,
    statement,
    container,
    code: text.slice(node.start, node.end),
  });
  const listed = ownersIn(statement).flatMap(({ name: owner, container }) =>
    entriesOf(container, text).map(({ name, kind, node }) => member(owner, name, kind, node, container)),
  );
  if (statement.type !== 'ExpressionStatement' || statement.expression.type !== 'AssignmentExpression')
    return listed;
  const [owner, ...rest] = pathOf(statement.expression.left);
  const name = rest.at(-1);
  if (!owner || !name || owner === 'module' || owner === 'exports') return listed;
  const onPrototype = rest.length === 2 && rest[0] === 'prototype';
  const method = rest.length === 1 && isCallable(statement.expression.right);
  return onPrototype || method ? [member(owner, name, onPrototype ? '' : 'static', statement)] : listed;
}

export function ownersIn(statement: Node): Owner[] {
  switch (statement.type) {
    case 'ExportNamedDeclaration':
      return statement.declaration ? ownersIn(statement.declaration) : [];
    case 'ExportDefaultDeclaration': {
      const named = ownersIn(statement.declaration);
      return named.length > 0 ? named : ownerAt('default', statement.declaration);
    }
    case 'ClassDeclaration':
    case 'TSEnumDeclaration':
      return statement.id ? ownerAt(statement.id.name, statement) : [];
    case 'VariableDeclaration':
      return statement.declarations.flatMap(({ id, init }) =>
        id.type === 'Identifier' && init ? ownerAt(id.name, init) : [],
      );
    case 'ExpressionStatement': {
      const { expression } = statement;
      if (expression.type !== 'AssignmentExpression') return [];
      const name = pathOf(expression.left).join('.');
      // The properties of `module.exports` are exports.
      const exported = name === 'module.exports' && unwrapped(expression.right).type === 'ObjectExpression';
      return name === '' || exported ? [] : ownerAt(name, expression.right);
    }
    default:
      return [];
  }
}

/** The names of all methods in some code, those of objects and classes inside functions included. */
export function methodNames(root: Node): Set<string> {
  const names = new Set<string>();
  const functions = functionNames(root);
  // In `{ address: host }` the variable is data, unless the code declares a function by that name.
  const isMethod = (value: Node): boolean => isFunction(value) || functions.has(nameOf(value) ?? '');
  walk(root, (node, parent) => {
    const ofObject =
      node.type === 'Property' && parent?.type === 'ObjectExpression' && isMethod(unwrapped(node.value));
    if (!ofObject && node.type !== 'MethodDefinition') return;
    const name = nameOf(node.key, node.computed);
    if (name !== undefined) names.add(name);
  });
  return names;
}

function functionNames(root: Node): Set<string> {
  const names = new Set<string>();
  walk(root, (node) => {
    const declares =
      node.type === 'FunctionDeclaration' ||
      (node.type === 'VariableDeclarator' && node.init && isFunction(unwrapped(node.init)));
    if (declares && node.id?.type === 'Identifier') names.add(node.id.name);
  });
  return names;
}

export function isClass(node: Node): node is Class {
  return node.type === 'ClassDeclaration' || node.type === 'ClassExpression';
}

function ownerAt(name: string, value: Node): Owner[] {
  const node = unwrapped(value);
  if (isClass(node) || node.type === 'TSEnumDeclaration') return [{ name, node, container: node.body }];
  if (node.type === 'CallExpression' && pathOf(node.callee).join('.') === 'Object.freeze')
    return node.arguments[0] ? ownerAt(name, node.arguments[0]) : [];
  return node.type === 'ObjectExpression' ? [{ name, node, container: node }] : [];
}

interface ListedMember {
  name: string;
  kind: string;
  node: Node;
}

function entriesOf(container: Node, text: string): ListedMember[] {
  if (container.type === 'TSEnumBody')
    return container.members.map((node) => ({ name: nameOf(node.id) ?? '', kind: '', node }));
  const nodes = container.type === 'ClassBody' ? container.body : methodsOf(container as ObjectExpression);
  return nodes.flatMap((node) => {
    if (!('key' in node) || isTypeOnly(node)) return [];
    const role = 'kind' in node ? node.kind : 'field';
    if (role === 'constructor') return [];
    const name =
      nameOf(node.key, 'computed' in node && node.computed) ??
      `[${text.slice(node.key.start, node.key.end)}]`;
    const side = 'static' in node && node.static ? 'static' : '';
    return [{ name, kind: role === 'set' ? `${side} set` : side, node }];
  });
}

/**
 * Only an object's methods count as members. Its other properties are data, and adding data is an
 * ordinary change.
 */
function methodsOf({ properties }: ObjectExpression): Node[] {
  return properties.filter((property) => property.type === 'Property' && isCallable(property.value));
}

function isCallable(value: Node): boolean {
  const node = unwrapped(value);
  return isFunction(node) || node.type === 'Identifier';
}
