// Why a file or a folder has no mutants, as `mutate` reports it.
import type { Basis, FileRole, Role } from '../roles/role.ts';

export interface SkippedFile {
  /** A folder stands here if the user asked for one and nothing in it has a mutant. */
  file: string;
  /** A code that begins with `not-` means that there was nothing to mutate, so nothing was missed. */
  reasonCode:
    | 'not-a-script'
    | 'not-source'
    | 'not-included'
    | 'not-mutable'
    | 'role-in-doubt'
    | 'generated'
    | 'unparsable'
    | 'too-large';
  reason: string;
}

const TEST_CODE_BY: Partial<Record<Basis, string>> = {
  collected: 'a runner collects it as a test file',
  'set-up': 'a runner sets the tests up with it',
  'uses-test-library': 'it uses a test library, and the product does not import it',
  'imported-only-by-tests': 'only tests import it',
};

const NOT_SOURCE: Partial<Record<Role, string>> = {
  types: 'It declares only types.',
  docs: 'It belongs to the docs.',
};

export function skip(file: string, reasonCode: SkippedFile['reasonCode'], reason: string): SkippedFile {
  return { file, reasonCode, reason };
}

/** For a file whose role is not `source`. */
export function skipForRole(file: string, { role, basis, inDoubt }: FileRole): SkippedFile {
  if (role !== 'test') {
    const otherwise = 'It is a config, a script or a build output, and the product does not import it.';
    return skip(file, 'not-source', NOT_SOURCE[role] ?? otherwise);
  }
  const why = TEST_CODE_BY[basis] ?? 'it is named like test code, and the product does not import it';
  return inDoubt
    ? skip(
        file,
        'role-in-doubt',
        `It may be test code: ${why}. If it is source, give its path to \`mutate\`.`,
      )
    : skip(file, 'not-source', `It is test code: ${why}.`);
}
