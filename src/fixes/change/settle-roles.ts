// Settles which changed files are test code, once the fix arm and its runners can be asked.
import { isScript } from '../../model/endings.ts';
import { testNameOf } from '../../model/test-side.ts';
import { FileRoles } from '../../roles/file-roles.ts';
import { isInSourceFolder } from '../../roles/names.ts';
import { ScriptFacts } from '../../roles/script-facts.ts';
import { Tree } from '../../roles/tree.ts';
import type { Arm } from '../arms/arms.ts';
import type { ChangedFile } from './changed-files.ts';
import { sessionsAround } from './collection.ts';
import { changeRoleOf } from './roles.ts';

export interface Sides {
  files: ChangedFile[];
  /** For the files of the fix arm, the unchanged ones too. */
  roles: FileRoles;
}

/** Whether it is worth making an arm to learn if a file has another role than its name suggests. */
export function isUnsettled({ file, role, after, newText }: ChangedFile): boolean {
  if (role !== 'test') return after === 'file' && isScript(file) && role !== 'build' && role !== 'dependency';
  return (
    testNameOf(file)?.kind !== 'plain' || (isInSourceFolder(file) && new ScriptFacts(file, newText).exports)
  );
}

export async function settleSides(byName: readonly ChangedFile[], fix: Arm): Promise<Sides> {
  const asked = byName.filter((changed) => changed.role === 'test' || isUnsettled(changed));
  const sessions = await Promise.all(asked.map(({ file }) => sessionsAround(fix.engine, file)));
  const deleted = new Map(
    byName.flatMap(({ file, after, oldText }) => (after || oldText === undefined ? [] : [[file, oldText]])),
  );
  const tree = new Tree(fix.root, { deleted });
  const roles = new FileRoles(tree, [...new Set(sessions.flat())]);
  const files = byName.map((changed): ChangedFile => {
    const { role, inDoubt } = roles.roleOf(changed.file);
    // The fix's runner cannot say whether it collected a file that is gone.
    const mayHaveBeenTest =
      role === 'source' &&
      deleted.has(changed.file) &&
      isScript(changed.file) &&
      !tree.facts(changed.file).exports;
    return { ...changed, role: changeRoleOf(changed, mayHaveBeenTest ? 'tooling' : role), inDoubt };
  });
  return { files, roles };
}
