// Lists the names that a module declares and exports at its top level.
import type { ExportNamedDeclaration, ImportDeclaration, Node, VariableDeclaration } from 'oxc-parser';
import { isTypeOnly } from './erased.ts';
import { membersOf, type Member } from './members.ts';
import { boundNames, nameOf, pathOf, stringOf, unwrapped, type Script } from './nodes.ts';

/** A name that a module binds or exports at its top level. */
export interface Declaration {
  kind: 'local' | 'export';
  /** The declared name. For `export * from`, a star followed by the specifier. */
  name: string;
  /** The node that gives the name its value. */
  node: Node;
  /** The top-level statement that holds the declaration. */
  statement: Node;
  /** Code that declares this name alone. If it has `from`, the specifier and a semicolon follow it. */
  code: string;
  /** The source of an import or a re-export. The name `*` stands for all of that module. */
  from?: { specifier: string; name: string };
  /** The variable that an export publishes. */
  local?: string;
  typeOnly: boolean;
}

export interface Outline {
  declarations: Declaration[];
  members: Member[];
}

type Draft = Omit<Declaration, 'statement' | 'typeOnly'> & { typeOnly?: boolean };

/** What a module declares, in ESM or CommonJS, as far as its text shows it. */
export function outlineOf(script: Script): Outline {
  const { body } = script.program;
  const declarations = body.flatMap((statement) =>
    draftsOf(statement, script.text).map((draft) => ({
      ...draft,
      statement,
      typeOnly: draft.typeOnly ?? isTypeOnly(statement),
    })),
  );
  return { declarations, members: body.flatMap((statement) => membersOf(statement, script.text)) };
}

export function isStar({ kind, name }: Declaration): boolean {
  return kind === 'export' && name.startsWith('* ');
}

function draftsOf(statement: Node, text: string): Draft[] {
  switch (statement.type) {
    case 'ImportDeclaration':
      return imports(statement);
    case 'ExportNamedDeclaration':
      return namedExports(statement, text);
    case 'ExportAllDeclaration': {
      const specifier = statement.source.value;
      const name = statement.exported ? (nameOf(statement.exported) ?? '') : `* ${specifier}`;
      const code = text.slice(statement.start, statement.source.start);
      return [{ kind: 'export', name, node: statement, code, from: { specifier, name: '*' } }];
    }
    case 'ExportDefaultDeclaration': {
      const { declaration: node } = statement;
      const own = node.type.endsWith('Declaration') ? locals(node, text) : [];
      if (own[0]) return [...own, exportOf(own[0], 'default')];
      return [{ kind: 'export', name: 'default', node, code: `${slice(text, statement)};` }];
    }
    case 'ExpressionStatement':
      return commonJsExports(statement.expression, text);
    default:
      return locals(statement, text);
  }
}

function imports(statement: ImportDeclaration): Draft[] {
  return statement.specifiers.map((node) => {
    const whole = node.type === 'ImportNamespaceSpecifier';
    const name = node.type === 'ImportSpecifier' ? (nameOf(node.imported) ?? '') : whole ? '*' : 'default';
    const typeOnly = isTypeOnly(statement) || isTypeOnly(node);
    const clause = whole ? `* as ${node.local.name}` : `{ ${spelled(name)} as ${node.local.name} }`;
    const code = `import ${typeOnly ? 'type ' : ''}${clause} from `;
    const from = { specifier: statement.source.value, name };
    return { kind: 'local', name: node.local.name, node, code, from, typeOnly };
  });
}

function namedExports(statement: ExportNamedDeclaration, text: string): Draft[] {
  const { declaration, source } = statement;
  if (declaration) return locals(declaration, text).flatMap((own) => [own, exportOf(own, own.name)]);
  return statement.specifiers.map((node): Draft => {
    const [local = '', name = ''] = [nameOf(node.local), nameOf(node.exported)];
    const typeOnly = isTypeOnly(statement) || isTypeOnly(node);
    const code = `export ${typeOnly ? 'type ' : ''}{ ${spelled(local)} as ${spelled(name)} }`;
    if (!source) return { kind: 'export', name, node, code: `${code};`, local, typeOnly };
    const from = { specifier: source.value, name: local };
    return { kind: 'export', name, node, code: `${code} from `, from, typeOnly };
  });
}

function exportOf(own: Draft, name: string): Draft {
  const type = isTypeOnly(own.node) ? 'type ' : '';
  const code = `export ${type}{ ${own.name} as ${name} };`;
  return { kind: 'export', name, node: own.node, code, local: own.name };
}

function locals(node: Node, text: string): Draft[] {
  if (node.type === 'VariableDeclaration') return variables(node, text);
  // An overload declares nothing that its implementation does not.
  if (node.type === 'TSDeclareFunction' || !('id' in node) || node.id?.type !== 'Identifier') return [];
  const outside = 'decorators' in node ? (node.decorators ?? []).filter(({ end }) => end <= node.start) : [];
  const code = [...outside, node].map((part) => slice(text, part)).join(' ');
  return [{ kind: 'local', name: node.id.name, node, code }];
}

function variables(statement: VariableDeclaration, text: string): Draft[] {
  const keyword = `${statement.declare ? 'declare ' : ''}${statement.kind}`;
  return statement.declarations.flatMap((node) =>
    boundNames(node.id).map((name): Draft => {
      if (node.id.type === 'Identifier')
        return { kind: 'local', name, node, code: `${keyword} ${slice(text, node)};` };
      // Destructure in a separate block, because the pattern may also bind names that the old text
      // declares.
      const held = `bridged$${name}`;
      const code = `var ${held}; { const ${slice(text, node)}; ${held} = ${name}; } let ${name} = ${held};`;
      return { kind: 'local', name, node, code };
    }),
  );
}

function commonJsExports(node: Node, text: string): Draft[] {
  if (node.type !== 'AssignmentExpression') return [];
  const path = pathOf(node.left);
  const [object, name, ...deeper] = path[0] === 'module' ? path.slice(1) : path;
  if (object !== 'exports' || deeper.length > 0) return [];
  const value = unwrapped(node.right);
  if (name !== undefined) {
    return [{ kind: 'export', name, node: value, code: `${assignTo(name)} ${slice(text, node.right)};` }];
  }
  const passedOn = requiredBy(value, text);
  if (passedOn.length > 0 || value.type !== 'ObjectExpression') return passedOn;
  return value.properties.flatMap((property): Draft[] => {
    if (property.type === 'SpreadElement') return requiredBy(property.argument, text);
    const key = nameOf(property.key, property.computed);
    if (key === undefined) return [];
    const code = `${assignTo(key)} ({ ${slice(text, property)} })[${JSON.stringify(key)}];`;
    return [{ kind: 'export', name: key, node: property, code }];
  });
}

/** CommonJS's way to pass on all the exports of another module. */
function requiredBy(node: Node, text: string): Draft[] {
  if (node.type !== 'CallExpression' || pathOf(node.callee).join('.') !== 'require') return [];
  const specifier = stringOf(node.arguments[0]);
  if (specifier === undefined) return [];
  const code = `Object.assign(module.exports, { ...${slice(text, node)}, ...module.exports });`;
  return [{ kind: 'export', name: `* ${specifier}`, node, code }];
}

function assignTo(name: string): string {
  return `module.exports[${JSON.stringify(name)}] =`;
}

function spelled(name: string): string {
  return /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name) ? name : JSON.stringify(name);
}

function slice(text: string, { start, end }: Node): string {
  return text.slice(start, end);
}
