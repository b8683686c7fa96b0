// What a changed file means for `verify`: its role in the project, narrowed by what the edit did to it.
import { isTestSide } from '../../model/test-side.ts';
import type { Role } from '../../roles/role.ts';
import { sameAtRunTime } from '../../source/erased.ts';
import { changesDependencies, changesLoading, isManifest } from './dependencies.ts';

/**
 * A `test` file is laid over the base. A `dependency` file decides what is installed. A change of
 * `tooling` alone can be caught, and is never blind. `types` also covers edits of comments and layout.
 */
export type ChangeRole = Exclude<Role, 'auxiliary'> | 'dependency';

export interface FileEdit {
  file: string;
  oldText?: string;
  newText?: string;
}

export function changeRoleOf({ file, oldText, newText }: FileEdit, role: Role): ChangeRole {
  if (role === 'test' && (!isManifest(file) || isFixtureManifest(file))) return 'test';
  if (changesDependencies(file, oldText, newText)) return 'dependency';
  if (isManifest(file)) return changesLoading(file, oldText, newText) ? 'source' : 'tooling';
  if (role === 'docs' || role === 'build' || role === 'types') return role;
  // Equal texts mean that the file's mode changed.
  const edited = oldText !== undefined && newText !== undefined && oldText !== newText;
  if (edited && sameAtRunTime(file, oldText, newText)) return 'types';
  return role === 'tooling' ? role : 'source';
}

/**
 * Whether a manifest is test data. The manifest of a package of tests, such as `e2e/package.json`,
 * is not, because it declares real dependencies.
 */
function isFixtureManifest(file: string): boolean {
  return isTestSide(file.split('/').slice(0, -2).join('/').concat('/package.json'));
}
