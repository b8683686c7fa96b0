// What the text of a test file shows about how its tests may have been weakened, or may build on each other.
import type { Node } from 'oxc-parser';
import { boundNames, isFunction, nameOf, pathOf, variablesIn, walk, type Script } from '../source/nodes.ts';

/** Whether an imported name now means something else, or other modules are imported for their effect alone. */
export function hasOtherImports(before: Script, now: Script): boolean {
  const [earlier, present] = [importsOf(before), importsOf(now)];
  return [...earlier].some(([name, meaning]) => (present.get(name) ?? meaning) !== meaning);
}

/** What each imported name stands for. The empty name has the imports that bind none. */
function importsOf({ program }: Script): Map<string, string> {
  const imports = program.body.filter((node) => node.type === 'ImportDeclaration');
  const forEffect = imports.flatMap(({ specifiers, source }) => (specifiers.length > 0 ? [] : source.value));
  const named = imports.flatMap(({ specifiers, source }) =>
    specifiers.map((one): [string, string] => {
      const imported = one.type === 'ImportSpecifier' ? nameOf(one.imported) : one.type;
      return [one.local.name, `${imported} of ${source.value}`];
    }),
  );
  return new Map([['', forEffect.join()], ...named]);
}

/** Every assertion is a call, so a text that has lost one has fewer calls unless it gained others. */
export function callCount(script: Script | undefined): number {
  let count = 0;
  if (script) walk(script.program, (node) => void (count += Number(node.type === 'CallExpression')));
  return count;
}

/** Whether a test names a variable that is declared outside it, in which an earlier test may have left a value. */
export function usesOuterVariable({ program }: Script, test: Node): boolean {
  const used = variablesIn(test);
  let found = false;
  walk(program, (node) => {
    if (node.type === 'VariableDeclarator' && !isCode(node.init))
      found ||= boundNames(node.id).some((name) => used.has(name));
    return node !== test;
  });
  return found;
}

function isCode(value: Node | null): boolean {
  if (!value) return false;
  return isFunction(value) || (value.type === 'CallExpression' && pathOf(value.callee).join() === 'require');
}
