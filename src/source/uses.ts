// Reads from a test's text which imports, properties and strings it uses.
import type { Node } from 'oxc-parser';
import { outlineOf } from './declarations.ts';
import { isTypeOnly } from './erased.ts';
import {
  boundNames,
  isFunction,
  isPropertyName,
  nameOf,
  pathOf,
  stringOf,
  unwrapped,
  walk,
  type Script,
} from './nodes.ts';

/** Stands for every export of a module, where code passes the whole module on. */
export const EVERYTHING = '*';

export interface Import {
  specifier: string;
  /** An export, then the property that is read from it. Empty if the module is only loaded. */
  path: string[];
}

/**
 * What some code refers to, directly or through the declarations of its file. Scopes are ignored,
 * so this may list too much.
 */
export interface Uses {
  imports: Import[];
  /** Names that are read, taken apart or listed as keys. */
  properties: Set<string>;
  /** Names that are called as methods. */
  methods: Set<string>;
  strings: Set<string>;
}

/** What one test uses: its own code, the hooks and statements around it, and the declarations that those name. */
export function usesOfTest(script: Script, test: Node | undefined, allTests: readonly Node[]): Uses {
  const reader = new Reader();
  walk(script.program, (node, parent) => {
    if (isTitle(node, parent)) return false;
    if (node.type === 'Program' || (test && node !== test && contains(node, test))) return true;
    if (node === test || (!test && node.type !== 'ImportDeclaration')) reader.read(node);
    else if (!allTests.some((other) => contains(node, other))) reader.readUnlessDeclared(node);
    return false;
  });
  return reader.finish();
}

/** What one export of a helper uses, with the statements that run when the helper loads. */
export function usesOfExport(script: Script, [name, ...rest]: readonly string[]): Uses {
  const reader = new Reader();
  const exports = outlineOf(script).declarations.filter(({ kind }) => kind === 'export');
  for (const statement of script.program.body) {
    const exporting = exports.some((entry) => entry.statement === statement && entry.local === undefined);
    if (!exporting) reader.readUnlessDeclared(statement);
  }
  const named = exports.filter((entry) => entry.name === name);
  // CommonJS has no default export of its own: the default is all of it.
  const all = name === EVERYTHING || (name === 'default' && named.length === 0);
  const passedOn: Import[] = [];
  for (const { name: exported, local, from, node } of exports) {
    if (exported.startsWith('* ') && named.length === 0 && name !== undefined)
      passedOn.push({ specifier: exported.slice(2), path: [name, ...rest] });
    else if (!all && exported !== name) continue;
    else if (from) passedOn.push(importOf(from.specifier, from.name, rest[0]));
    else if (local === undefined) reader.read(node);
    else reader.mention(local, rest[0] ?? EVERYTHING);
  }
  const uses = reader.finish();
  return { ...uses, imports: [...uses.imports, ...passedOn] };
}

class Reader {
  readonly #uses: Uses = { imports: [], properties: new Set(), methods: new Set(), strings: new Set() };
  /** For each variable, the properties read from it. */
  readonly #mentions = new Map<string, Set<string>>();
  readonly #declared: { name: string; node: Node }[] = [];
  readonly #imported: { local: string; specifier: string; name: string }[] = [];

  /** A declaration counts only once something names it. */
  readUnlessDeclared(statement: Node): void {
    const node = ('declaration' in statement && statement.declaration) || statement;
    if (isTypeOnly(statement) || node.type === 'ExportNamedDeclaration') return;
    if (node.type === 'VariableDeclaration') {
      for (const part of node.declarations.filter(({ id, init }) => !this.#bindsImport(id, init)))
        for (const name of boundNames(part.id)) this.#declared.push({ name, node: part });
    } else if ((node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration') && node.id) {
      this.#declared.push({ name: node.id.name, node });
    } else {
      this.read(node);
    }
  }

  read(root: Node): void {
    const parents = new Map<Node, Node | undefined>();
    walk(root, (node, parent) => {
      // Parentheses, type assertions and `await` hand a value on unchanged.
      const transparent = parent && (parent.type === 'AwaitExpression' || unwrapped(parent) !== parent);
      parents.set(node, transparent ? parents.get(parent) : parent);
      return this.#visit(node, parents.get(node));
    });
  }

  mention(variable: string, property: string): void {
    this.#mentions.set(variable, (this.#mentions.get(variable) ?? new Set<string>()).add(property));
  }

  finish(): Uses {
    // A map's iterator also visits what is added on the way.
    for (const variable of this.#mentions.keys()) {
      for (const { node } of this.#declared.filter(({ name }) => name === variable)) this.read(node);
    }
    const named = this.#imported.flatMap(({ local, specifier, name }) =>
      [...(this.#mentions.get(local) ?? [])].map((property) => importOf(specifier, name, property)),
    );
    return { ...this.#uses, imports: [...this.#uses.imports, ...named] };
  }

  #visit(node: Node, parent: Node | undefined): boolean {
    if (node.type === 'TSTypeAnnotation' || node.type.startsWith('TSTypeParameter') || isTypeOnly(node))
      return false;
    if (node.type === 'ImportDeclaration') return this.#readImport(node);
    if (node.type === 'VariableDeclarator' && this.#bindsImport(node.id, node.init)) return false;
    if (node.type === 'AssignmentExpression' && this.#bindsImport(node.left, node.right)) return false;

    const specifier = loadedBy(node);
    if (specifier !== undefined && valueOf(node) === node)
      for (const name of propertiesRead(node, parent)) this.#uses.imports.push({ specifier, path: [name] });

    const text = stringOf(node);
    if (text !== undefined && !isTitle(node, parent)) this.#uses.strings.add(text);
    const key = 'key' in node ? node.key : 'property' in node ? node.property : undefined;
    const name = key && nameOf(key, 'computed' in node && node.computed);
    if (name !== undefined) this.#uses.properties.add(name);
    if (name !== undefined && parent?.type === 'CallExpression' && valueOf(parent.callee) === node)
      this.#uses.methods.add(name);

    if ((node.type === 'Identifier' || node.type === 'JSXIdentifier') && !isPropertyName(node, parent))
      for (const property of propertiesRead(node, parent)) this.mention(node.name, property);
    return true;
  }

  #readImport({ source, specifiers }: Node & { type: 'ImportDeclaration' }): false {
    this.#uses.imports.push({ specifier: source.value, path: [] });
    for (const node of specifiers.filter((specifier) => !isTypeOnly(specifier))) {
      const whole = node.type === 'ImportNamespaceSpecifier' ? EVERYTHING : 'default';
      const name = node.type === 'ImportSpecifier' ? (nameOf(node.imported) ?? '') : whole;
      this.#imported.push({ local: node.local.name, specifier: source.value, name });
    }
    return false;
  }

  /** Treats `const { fee } = require(…)` and similar forms as imports. */
  #bindsImport(pattern: Node, value: Node | null): boolean {
    const specifier = value ? loadedBy(valueOf(value)) : undefined;
    if (specifier === undefined || !['Identifier', 'ObjectPattern'].includes(pattern.type)) return false;
    this.#uses.imports.push({ specifier, path: [] });
    for (const part of pattern.type === 'ObjectPattern' ? pattern.properties : [pattern]) {
      const name = (part.type === 'Property' && nameOf(part.key, part.computed)) || EVERYTHING;
      for (const local of boundNames(part)) this.#imported.push({ local, specifier, name });
    }
    return true;
  }
}

function importOf(specifier: string, name: string, property = EVERYTHING): Import {
  return { specifier, path: name === EVERYTHING ? [property] : [name, property] };
}

/** The specifier of `import(…)`, `require(…)`, or a runner's way round its own mocks. */
function loadedBy(node: Node): string | undefined {
  if (node.type === 'ImportExpression') return stringOf(node.source);
  if (node.type !== 'CallExpression') return undefined;
  const loads = /^(?:require|(?:import|require)(?:Actual|Mock))$/.test(pathOf(node.callee).at(-1) ?? '');
  return loads ? stringOf(node.arguments[0]) : undefined;
}

/** The properties that the code around a value reads from it. */
function propertiesRead(node: Node, parent: Node | undefined): string[] {
  const is = (other: Node | null | undefined): boolean => Boolean(other && valueOf(other) === node);
  switch (parent?.type) {
    case 'MemberExpression':
    case 'JSXMemberExpression':
      return [
        (is(parent.object) && nameOf(parent.property, 'computed' in parent && parent.computed)) || EVERYTHING,
      ];
    case 'VariableDeclarator':
      if (is(parent.id)) return [];
      if (parent.id.type !== 'ObjectPattern') return [EVERYTHING];
      return parent.id.properties.map(
        (part) => (part.type === 'Property' && nameOf(part.key, part.computed)) || EVERYTHING,
      );
    case 'CallExpression':
      // As in `spyOn(module, 'fee')`.
      return [(is(parent.arguments[0]) && stringOf(parent.arguments[1])) || EVERYTHING];
    case 'AssignmentExpression':
      return is(parent.left) ? [] : [EVERYTHING];
    default:
      return [EVERYTHING];
  }
}

function isTitle(node: Node, parent: Node | undefined): boolean {
  if (parent?.type !== 'CallExpression' || parent.arguments[0] !== node) return false;
  return stringOf(node) !== undefined && parent.arguments.some(isFunction);
}

function valueOf(expression: Node): Node {
  const node = unwrapped(expression);
  if (node.type === 'AwaitExpression') return valueOf(node.argument);
  return node.type === 'ChainExpression' ? valueOf(node.expression) : node;
}

function contains(outer: Node, inner: Node): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
