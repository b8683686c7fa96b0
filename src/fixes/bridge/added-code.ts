// Collects the files, exports and members that a change adds.
import { additionsOf, type Additions } from '../../source/additions.ts';
import { outlineOf } from '../../source/declarations.ts';
import { methodNames, type Member } from '../../source/members.ts';
import { scriptOf, type Script } from '../../source/nodes.ts';
import type { ChangedFile } from '../change/changed-files.ts';
import { inherits } from './inheritance.ts';
import type { Modules } from '../arms/modules.ts';

/** A module that both arms have, or that was renamed, with what the change declares in it. */
export interface ModuleWithAdditions {
  file: string;
  oldFile: string;
  before: Script;
  after: Script;
  additions: Additions;
}

/** What the base lacks. */
export interface AddedCode {
  /** The files that the change adds, including the new names of renamed files. */
  files: ChangedFile[];
  modules: ModuleWithAdditions[];
  exportNames: ReadonlySet<string>;
  members: Member[];
  /** New methods of objects and classes that are made inside functions, where no bridge reaches. */
  innerMethods: ReadonlySet<string>;
}

export function addedCodeOf(changed: readonly ChangedFile[], fix: Modules): AddedCode {
  const source = changed.filter(({ role }) => role === 'source' || role === 'tooling');
  // A new package of the repository cannot be imported without its manifest.
  const files = changed.filter(
    (file) => !file.before && (source.includes(file) || file.role === 'dependency'),
  );
  const compared = source.flatMap(({ file, renamedFrom, oldText, newText }): ModuleWithAdditions[] => {
    const [before, after] = [scriptOf(file, oldText), scriptOf(file, newText)];
    if (!before || !after) return [];
    const additions = additionsOf(before, after);
    // Overriding an inherited member is an ordinary change, because the base already has that
    // member.
    const members = additions.members.filter(({ owner, name }) => !inherits(fix, file, owner, name));
    return [{ file, oldFile: renamedFrom ?? file, before, after, additions: { ...additions, members } }];
  });
  const modules = compared.filter(
    ({ additions }) => additions.members.length > 0 || additions.exports.some(({ typeOnly }) => !typeOnly),
  );
  const members = modules.flatMap(({ additions }) => additions.members);
  const exportNames = new Set([
    ...modules.flatMap(({ additions }) =>
      additions.exports.filter(({ typeOnly }) => !typeOnly).map(({ name }) => name),
    ),
    ...files.filter(({ renamedFrom }) => !renamedFrom).flatMap(({ file }) => [...fix.exportsOf(file)]),
  ]);
  const bridgeable = new Set([...exportNames, ...members.map(({ name }) => name)]);
  return { files, modules, exportNames, members, innerMethods: innerMethodsOf(compared, bridgeable) };
}

function innerMethodsOf(
  modules: readonly ModuleWithAdditions[],
  bridgeable: ReadonlySet<string>,
): Set<string> {
  const old = new Set(modules.flatMap(({ before }) => [...methodNames(before.program)]));
  const inNewCode = ({ after, additions }: ModuleWithAdditions): Set<string> => {
    const nodes = [...additions.locals, ...additions.exports.filter(({ local }) => local === undefined)];
    const listed = outlineOf(after).members.map(({ name }) => name);
    return new Set([...listed, ...nodes.flatMap(({ node }) => [...methodNames(node)])]);
  };
  return new Set(
    modules.flatMap((module) => {
      const reached = inNewCode(module);
      return [...methodNames(module.after.program)].filter(
        (name) => !old.has(name) && !bridgeable.has(name) && !reached.has(name),
      );
    }),
  );
}
