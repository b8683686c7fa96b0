// Compares scripts as they are at run time, without their types, comments and layout.
import type { ImportDeclaration, Node, Program } from 'oxc-parser';
import { isTypeScript } from '../model/endings.ts';
import { hasDecorator, isPropertyName, scriptOf, TYPE_KEYS, unwrapped, walk, type Script } from './nodes.ts';

const PLACE_KEYS = new Set(['start', 'end', 'range']);
const MODIFIER_KEYS = new Set([
  'abstract',
  'accessibility',
  'declare',
  'definite',
  'override',
  'readonly',
  'importKind',
  'exportKind',
]);
const TYPE_NODES = new Set([
  'TSInterfaceDeclaration',
  'TSTypeAliasDeclaration',
  'TSDeclareFunction',
  'TSIndexSignature',
  'TSAbstractMethodDefinition',
  'TSAbstractPropertyDefinition',
  'TSAbstractAccessorProperty',
  'TSNamespaceExportDeclaration',
]);
/** Comments that compilers obey. */
const PRAGMA = /@jsx\w*[ \t]+[^\s*]+/g;

/** Whether two texts of a script differ in nothing but types, comments and layout. */
export function sameAtRunTime(file: string, oldText: string, newText: string): boolean {
  const [before, after] = [scriptOf(file, oldText), scriptOf(file, newText)];
  return (
    before !== undefined && after !== undefined && scriptShape(file, before) === scriptShape(file, after)
  );
}

/** A text that is equal for two lists of nodes when they differ only in types, comments and layout. */
export function shapeOf(nodes: readonly Node[], leftOut?: ReadonlySet<Node>): string {
  return serialize(nodes, false, leftOut);
}

/** Whether a statement, member or specifier leaves nothing behind once types are erased. */
export function isTypeOnly(node: Node): boolean {
  if (TYPE_NODES.has(node.type) || ('declare' in node && node.declare)) return true;
  if ('importKind' in node && node.importKind === 'type') return true;
  if ('exportKind' in node && node.exportKind === 'type') return true;
  switch (node.type) {
    case 'MethodDefinition':
      return node.value.body === null;
    case 'TSModuleDeclaration':
      return node.body?.type === 'TSModuleBlock' && node.body.body.every(isTypeOnly);
    case 'ExportDefaultDeclaration':
      return isTypeOnly(node.declaration);
    case 'ExportNamedDeclaration':
      return node.declaration ? isTypeOnly(node.declaration) : node.specifiers.every(isTypeOnly);
    default:
      return false;
  }
}

function scriptShape(file: string, script: Script): string {
  const { text, program } = script;
  const decorated = hasDecorator(script);
  const body = isTypeScript(file) && !decorated ? withoutTypeImports(program) : program.body;
  // With decorator metadata, types are compiled into values.
  return serialize([program.hashbang?.value, text.match(PRAGMA), body], decorated);
}

/** TypeScript drops an import that no value uses, with or without the word `type`. */
function withoutTypeImports(program: Program): Node[] {
  const used = valuesUsed(program);
  const trimmed = (statement: ImportDeclaration): Node[] => {
    const specifiers = statement.specifiers.filter(({ local }) => used.has(local.name));
    return specifiers.length === 0 && statement.specifiers.length > 0 ? [] : [{ ...statement, specifiers }];
  };
  return program.body.flatMap((statement) =>
    statement.type === 'ImportDeclaration' ? trimmed(statement) : [statement],
  );
}

function valuesUsed(program: Program): Set<string> {
  const used = new Set<string>();
  walk(program, (node, parent) => {
    const inType = parent && [...TYPE_KEYS].some((key) => [Reflect.get(parent, key)].flat().includes(node));
    if (inType || node.type === 'ImportDeclaration' || isTypeOnly(node)) return false;
    // Classic JSX compiles to calls of an import that the text never mentions.
    if (node.type === 'JSXElement' || node.type === 'JSXFragment') used.add('React').add('h').add('jsx');
    const named = node.type === 'Identifier' || node.type === 'JSXIdentifier';
    if (named && !isPropertyName(node, parent)) used.add(node.name);
    return true;
  });
  return used;
}

function serialize(root: unknown, keepTypes: boolean, leftOut?: ReadonlySet<Node>): string {
  return JSON.stringify(root, function (this: Node, key: string, value: unknown): unknown {
    if (PLACE_KEYS.has(key) || (key === 'raw' && this.type === 'Literal')) return undefined;
    if (typeof value === 'bigint') return `${value}n`;
    if (keepTypes) return value;
    if (TYPE_KEYS.has(key) || MODIFIER_KEYS.has(key)) return undefined;
    if (key === 'optional' && this.type !== 'MemberExpression' && this.type !== 'CallExpression')
      return undefined;
    if (Array.isArray(value))
      return value.filter((item) => !isNode(item) || !(isErased(item, key) || leftOut?.has(item)));
    return isNode(value) ? unwrapped(value) : value;
  });
}

function isErased(node: Node, key: string): boolean {
  const typesThis = key === 'params' && node.type === 'Identifier' && node.name === 'this';
  return typesThis || isTypeOnly(node) || (key === 'body' && node.type === 'EmptyStatement');
}

function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null && 'type' in value;
}
