// Finds the declarations that a change adds to a module.
import type { Node } from 'oxc-parser';
import { outlineOf, type Declaration } from './declarations.ts';
import { isTypeOnly, shapeOf } from './erased.ts';
import { ownersIn, type Member } from './members.ts';
import { nameOf, unwrapped, type Script } from './nodes.ts';

/** What the new text of a module declares and the old text does not. */
export interface Additions {
  locals: Declaration[];
  exports: Declaration[];
  /** New members of the classes, enums and objects that the old text already has. */
  members: Member[];
}

export function additionsOf(before: Script, after: Script): Additions {
  const [old, now] = [outlineOf(before), outlineOf(after)];
  const declared = new Set(old.declarations.map(keyOf));
  const added = now.declarations.filter((declaration) => !declared.has(keyOf(declaration)));
  const owners = before.program.body.flatMap(ownersIn);
  const oldMembers = new Set(old.members.map(({ key }) => key));
  const hasOwner = ({ owner, container }: Member): boolean =>
    container
      ? owners.some((found) => found.name === owner && found.container.type === container.type)
      : declared.has(`local ${owner}`);
  // A method is not new if the old object had a data property of that name.
  const heldAsData = ({ owner, name }: Member): boolean =>
    owners.some(
      ({ name: found, container }) =>
        found === owner &&
        container.type === 'ObjectExpression' &&
        container.properties.some((entry) => 'key' in entry && nameOf(entry.key, entry.computed) === name),
    );
  return {
    locals: added.filter(({ kind }) => kind === 'local'),
    exports: added.filter(({ kind }) => kind === 'export'),
    members: now.members.filter(
      (member) => !oldMembers.has(member.key) && hasOwner(member) && !heldAsData(member),
    ),
  };
}

/** Whether the new text is the old one with declarations added, and no other change at run time. */
export function onlyAddsDeclarations(before: Script, after: Script): boolean {
  const { locals, exports, members } = additionsOf(before, after);
  const ownExports = exports.filter(({ local }) => local === undefined);
  const added = new Set([...locals, ...ownExports, ...members].map(({ node }) => node));
  return remainder(before, new Set()) === remainder(after, added);
}

/** The shape of a module without the nodes given, and without which of its variables it exports. */
function remainder({ program }: Script, added: ReadonlySet<Node>): string {
  const partsOf = (statement: Node): Node[] => {
    if (isTypeOnly(statement) || added.has(statement)) return [];
    switch (statement.type) {
      case 'ImportDeclaration':
      case 'ExportNamedDeclaration': {
        if ('declaration' in statement && statement.declaration) return partsOf(statement.declaration);
        const { source, specifiers } = statement;
        if (!source) return [];
        if (specifiers.length === 0) return [source];
        return specifiers.flatMap((name) => (added.has(name) || isTypeOnly(name) ? [] : [name, source]));
      }
      case 'ExportDefaultDeclaration':
        return [statement.declaration];
      case 'VariableDeclaration':
        return statement.declarations;
      case 'ExpressionStatement': {
        const { expression } = statement;
        const addsExport =
          expression.type === 'AssignmentExpression' && added.has(unwrapped(expression.right));
        return addsExport ? [] : [statement];
      }
      default:
        return [statement];
    }
  };
  return shapeOf(program.body.flatMap(partsOf), added);
}

function keyOf({ kind, name }: Declaration): string {
  return `${kind} ${name}`;
}
