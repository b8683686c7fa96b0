// Builds the bridge: the old text of a module plus the new declarations, so that new tests can run
// on old code.
import MagicString from 'magic-string';
import type { Node } from 'oxc-parser';
import type { Additions } from './additions.ts';
import { isStar, outlineOf, type Declaration } from './declarations.ts';
import { ownersIn, type Member } from './members.ts';
import { childrenOf, variablesIn, type Script } from './nodes.ts';

/**
 * The old text of a module with the new exports and members, and the new variables and imports
 * that those need. Nothing that the old text had is changed. `respell` adapts the specifier of an
 * added import, for a module that has moved.
 */
export function bridgeText(
  before: Script,
  after: Script,
  additions: Additions,
  respell: (specifier: string) => string = (specifier) => specifier,
): string {
  const text = new MagicString(before.text);
  const placeOf = placesIn(before, after);
  const spell = (declaration: Declaration): string => codeOf(declaration, after.text, respell);

  const assigned = additions.members.filter(({ container }) => !container);
  const statements = [
    ...neededLocals(additions).map((local) => ({
      node: local.node,
      at: local.statement,
      code: spell(local),
    })),
    ...assigned.map(({ node, statement, code }) => ({ node, at: statement, code })),
  ].toSorted((a, b) => a.node.start - b.node.start);
  for (const { at, code } of statements) text.appendLeft(placeOf(at), `\n;${code}\n;`);

  addMembers(text, before, additions.members);
  // Add the exports last, so that an old `export *` wins where a new one offers the same name.
  for (const declaration of additions.exports) text.append(`\n;${spell(declaration)}\n`);
  return text.toString();
}

function codeOf(declaration: Declaration, text: string, respell: (specifier: string) => string): string {
  const { code, from, statement } = declaration;
  if (!from || !('source' in statement) || !statement.source) return code;
  const attributes = text.slice(statement.source.end, statement.end).replace(/;$/, '');
  return `${code}${JSON.stringify(respell(from.specifier))}${attributes};`;
}

function neededLocals({ locals, exports, members }: Additions): Declaration[] {
  const own = exports.filter((declaration) => !declaration.from && !isStar(declaration));
  const wanted = new Set([
    ...own.flatMap(({ local, node }) => (local === undefined ? [...variablesIn(node)] : [local])),
    ...members.flatMap(({ node }) => [...variablesIn(node)]),
  ]);
  // A set's iterator also visits what is added on the way.
  for (const name of wanted) {
    for (const { node } of locals.filter((local) => local.name === name && !local.from)) {
      for (const variable of variablesIn(node)) wanted.add(variable);
    }
  }
  return locals.filter(({ name }) => wanted.has(name));
}

/**
 * Finds where a new statement belongs in the old text: before the first later variable that both
 * texts declare.
 */
function placesIn(before: Script, after: Script): (statement: Node) => number {
  const variables = (script: Script): Declaration[] =>
    outlineOf(script).declarations.filter(({ kind, from }) => kind === 'local' && !from);
  const [old, now] = [variables(before), variables(after)];
  return (statement) => {
    const later = new Set(now.filter(({ node }) => node.start >= statement.end).map(({ name }) => name));
    const needs = variablesIn(statement);
    const needed = old.findLast(({ name }) => needs.has(name) && !later.has(name))?.statement.end ?? 0;
    const next = old.find(({ name, statement: { start } }) => later.has(name) && start >= needed);
    return next ? startOf(next.statement) : before.text.length;
  };
}

/** Decorators may stand before the word `export`. */
function startOf(statement: Node): number {
  const decorators = childrenOf(statement).flatMap(childrenOf);
  return Math.min(statement.start, ...decorators.map(({ start }) => start));
}

function addMembers(text: MagicString, before: Script, members: readonly Member[]): void {
  for (const { name, container } of before.program.body.flatMap(ownersIn)) {
    const codes = members
      .filter((member) => member.owner === name && member.container?.type === container.type)
      .map(({ code }) => code);
    if (codes.length === 0) continue;
    const last = childrenOf(container).at(-1);
    if (container.type === 'ClassBody') text.appendLeft(container.end - 1, `\n;${codes.join(';\n')};\n`);
    else text.appendLeft(last?.end ?? container.start + 1, `${last ? ',' : ''}\n${codes.join(',\n')}\n`);
  }
}
