// Selects the test files that `verify` runs for a change.
import { posix } from 'node:path';
import type { Target } from '../../experiment/engine.ts';
import { isScript } from '../../model/endings.ts';
import type { Refusal } from '../../model/refusal.ts';
import { hasTestSuffix, isTestSide } from '../../model/test-side.ts';
import { isUnder, staysInside } from '../../project/paths.ts';
import { stemOf } from '../../roles/names.ts';
import type { Arm } from '../arms/arms.ts';
import type { ChangedFile } from './changed-files.ts';
import { collect, sessionsAround } from './collection.ts';
import type { References } from './references.ts';
import type { FileReasonCode } from '../result.ts';

export interface SelectedFile {
  file: string;
  workspace: string;
  /** Empty if it has a `problem`. */
  targets: Target[];
  problem?: { code: FileReasonCode; refusal?: Refusal };
  /** Absent if the file is unchanged, and was selected because it uses changed test code. */
  changed?: ChangedFile;
  /** The changed helpers, fixtures and snapshots that it uses, or by its text may use. */
  uses: ChangedFile[];
  /** True if only a run of the file can tell whether it uses any file of `uses`. */
  guessed: boolean;
}

interface User {
  file: string;
  guessed: boolean;
}

/** The changed test files, and those that use a changed helper, fixture or snapshot. */
export async function selectTests(
  files: readonly ChangedFile[],
  fix: Arm,
  references: References,
): Promise<SelectedFile[]> {
  const selected = new Map<string, SelectedFile>();
  const select = async (file: string, guessed: boolean): Promise<SelectedFile> => {
    const { workspace, targets, refusal } = await collect(fix.engine, file);
    const problem =
      targets.length > 0 ? undefined : ({ code: refusal ? 'cannot-run' : 'not-collected', refusal } as const);
    const entry = selected.get(file) ?? { file, workspace, targets, problem, uses: [], guessed };
    entry.guessed &&= guessed;
    selected.set(file, entry);
    return entry;
  };
  const present = files.filter(({ file, after }) => after && (staysInside(file) || !hasTestSuffix(file)));
  // Asking for all at once opens their workspaces side by side.
  const found = await Promise.all(
    present
      .filter(({ file, role }) => role === 'test' || (role === 'source' && isScript(file)))
      .map(async (changed) => ({ changed, ...(await collect(fix.engine, changed.file)) })),
  );

  for (const { changed, targets, refusal } of found) {
    const { file, role } = changed;
    if (role === 'source') {
      if (targets.length > 0)
        Object.assign(await select(file, false), {
          changed,
          targets: [],
          problem: { code: 'tests-in-source' },
        });
      continue;
    }
    const exportsNothing = isScript(file) && fix.modules.exportsOf(file).size === 0;
    const users = targets.length > 0 && exportsNothing ? [] : await usersOf(file, fix, references);
    for (const user of users) (await select(user.file, user.guessed)).uses.push(changed);
    const unused = users.every(({ guessed }) => guessed);
    const looksLikeTest = hasTestSuffix(file) || (refusal !== undefined && exportsNothing);
    if (targets.length > 0 || (looksLikeTest && unused)) (await select(file, false)).changed = changed;
  }
  return [...selected.values()].toSorted((a, b) => (a.file < b.file ? -1 : 1));
}

/** The files that a type checker judges, each with only those ways to run it. */
export function typeTestsAmong(selection: readonly SelectedFile[]): SelectedFile[] {
  return selection
    .map((selected) => ({ ...selected, targets: selected.targets.filter(isTypeTest) }))
    .filter(({ targets }) => targets.length > 0);
}

export function isTypeTest({ session, file: { project, file } }: Target): boolean {
  return session.testFiles.some(
    (found) => found.isTypeTest && found.project === project && found.file === file,
  );
}

/** The test files that reach a file through imports, and failing that those that may read it. */
async function usersOf(file: string, fix: Arm, references: References): Promise<User[]> {
  const certain = (await testsReaching([file], fix, references)).filter((user) => user !== file);
  const owner = /^(.+)\.snap(?:shot)?$/.exec(file.replace(/__snapshots__\/(?=[^/]+$)/, ''))?.[1];
  if (owner && (await collect(fix.engine, owner)).targets.length > 0) certain.push(owner);
  if (certain.length > 0 && (isScript(file) || owner))
    return certain.map((user) => ({ file: user, guessed: false }));

  const guessed = await guessUsers(file, fix, references, certain.length > 0 || hasTestSuffix(file));
  return [...new Set([...certain, ...guessed])].map((user) => ({
    file: user,
    guessed: !certain.includes(user),
  }));
}

/** Tests that name the file or a folder around it, and as a last resort those of its test folder. */
async function guessUsers(
  file: string,
  fix: Arm,
  references: References,
  byNameOnly: boolean,
): Promise<string[]> {
  const folders = posix.dirname(file).split('/');
  const depth = folders.findIndex((folder) => isTestSide(`${folder}/`));
  const inner = folders.slice(depth).filter((folder) => !/^tests?$/.test(folder));
  const mocked = folders.includes('__mocks__') ? [stemOf(file)] : [];
  const names = [posix.basename(file), ...mocked, ...(byNameOnly ? [] : inner)];
  const namers = names.flatMap((name) => references.namersOf(name));
  const guessed = (await testsReaching(await withoutProduct(namers, fix), fix, references)).filter(
    (user) => user !== file,
  );
  if (guessed.length > 0 || byNameOnly || /^readme\b/i.test(posix.basename(file))) return guessed;
  const testFolder = depth === -1 ? posix.dirname(file) : folders.slice(0, depth + 1).join('/');
  const sessions = await sessionsAround(fix.engine, file);
  const all = sessions.flatMap(({ testFiles }) => testFiles.map((found) => found.file));
  return all.filter((user) => user !== file && (mocked.length > 0 || isUnder(testFolder, user)));
}

async function withoutProduct(files: readonly string[], fix: Arm): Promise<string[]> {
  const collected = await Promise.all(files.map((file) => collect(fix.engine, file)));
  return files.filter((file, index) => isTestSide(file) || collected[index]?.targets.length);
}

/** The test files among some files and among all that import them, directly or not. */
export async function testsReaching(
  start: readonly string[],
  fix: Arm,
  references: References,
): Promise<string[]> {
  const reached = new Set(start);
  const tests = new Set<string>();
  // A set's iterator also visits what is added on the way.
  for (const file of reached) {
    const { targets, refusal } = await collect(fix.engine, file);
    if (targets.length > 0 || (refusal && hasTestSuffix(file))) tests.add(file);
    for (const session of await sessionsAround(fix.engine, file)) {
      if (session.setupFiles.includes(file)) for (const found of session.testFiles) tests.add(found.file);
    }
    if (targets.length > 0 && fix.modules.exportsOf(file).size === 0) continue;
    for (const importer of references.importersOf(file)) reached.add(importer);
  }
  return [...tests];
}
