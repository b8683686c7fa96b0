// Finds out whether the present tests catch the bug of a blind past commit.
import pLimit from 'p-limit';
import type { Target } from '../../experiment/engine.ts';
import { sameTest } from '../../model/identity.ts';
import { orRefusal, Refusal } from '../../model/refusal.ts';
import { differencesBetween, type Difference } from '../../project/git/differences.ts';
import { resolveCommit } from '../../project/git/repository.ts';
import { FileRoles } from '../../roles/file-roles.ts';
import { Tree } from '../../roles/tree.ts';
import type { Change } from '../change/change.ts';
import { collect, type Collected } from '../change/collection.ts';
import { comparisonOf, testSideOf, type Comparison } from '../comparison.ts';
import { verifyFiles, type VerifyRules } from '../file-verdicts.ts';
import { didNotLoad, HunkReach } from '../hunks/reach.ts';
import type { Hunk } from '../hunks/hunk.ts';
import { References } from '../change/references.ts';
import type { Today, VerifiedTest } from '../result.ts';
import { changeRoleOf } from '../change/roles.ts';
import { testsReaching, type SelectedFile } from '../change/selection.ts';

/**
 * Only this many of the nearest test files are tried, because through an index file every test may
 * import the changed code.
 */
const MOST_FILES = 60;
/**
 * A short time limit, because the tests of later fixes often hang on the old code. A test that is
 * cut short gets no verdict, never a wrong one.
 */
const MOST_SILENCE_MS = 15_000;

/** Whether the tests as they are at `HEAD` would catch the bug of a blind commit: on that commit, and on its base. */
export async function todayOf(
  change: Change,
  own: readonly string[],
  hunks: readonly Hunk[],
  then: Comparison,
  verifyRules: VerifyRules,
): Promise<Today> {
  const comparison = await orRefusal(withPresentTests(change, then));
  if (comparison instanceof Refusal) return { state: 'unknown', reason: comparison.message };
  const { fix } = comparison;
  const source = [...new Set(hunks.map(({ file }) => file))];
  const near = [...new Set([...own, ...(await testsReaching(source, fix, new References(fix.modules)))])];
  const collected = await Promise.all(
    near.slice(0, MOST_FILES).map(async (file) => ({ file, ...(await collect(fix.engine, file)) })),
  );

  // Try the commit's own test files first, because a missing test is nearly always added there.
  const rows: VerifiedTest[] = [];
  for (const isOwn of [true, false]) {
    const files = collected.filter(({ file }) => own.includes(file) === isOwn);
    rows.push(...(await reachingRows(files, hunks, comparison, verifyRules)));
    const caught = rows.find(({ verdict }) => verdict === 'caught');
    if (caught)
      return {
        state: 'repaired',
        reason: 'A test now catches the bug.',
        test: { file: caught.file, name: caught.name },
      };
  }
  const undecided = rows.find(({ verdict }) => verdict === 'inconclusive' || verdict === 'flaky');
  if (undecided)
    return {
      state: 'unknown',
      reason: `A present test that may reach the change has no verdict there. ${undecided.reason}`,
      test: { file: undecided.file, name: undecided.name },
    };
  const refused = collected.find(({ refusal }) => refusal)?.refusal;
  if (refused) return { state: 'unknown', reason: refused.message };
  if (near.length > MOST_FILES)
    return {
      state: 'unknown',
      reason: `None of the nearest ${MOST_FILES} test files catches the bug, and ${near.length - MOST_FILES} more import the changed code.`,
    };
  if (collected.every(({ targets }) => targets.length === 0))
    return { state: 'unknown', reason: 'None of the commit’s test files exists any more.' };
  return { state: 'open', reason: 'No present test catches the bug.' };
}

/** The verdicts of the tests in these files that may reach a hunk, and every catch beside them. */
async function reachingRows(
  files: readonly (Collected & { file: string })[],
  hunks: readonly Hunk[],
  comparison: Comparison,
  verifyRules: VerifyRules,
): Promise<VerifiedTest[]> {
  const reach = new HunkReach(comparison, hunks);
  const limit = pLimit(comparison.context.slots.jobs);
  const reaching = await Promise.all(files.map(({ targets }) => limit(reachingIn, targets, reach, hunks)));
  const byFile = new Map(files.map(({ file }, at) => [file, reaching[at] ?? []]));
  const selection = files
    .filter(({ file }) => byFile.get(file)?.length)
    .map(({ file, workspace, targets }): SelectedFile => ({
      file,
      workspace,
      targets,
      uses: [],
      guessed: false,
    }));
  return (await verifyFiles(comparison, selection, verifyRules)).filter(
    (row) => row.verdict === 'caught' || byFile.get(row.file)?.some((test) => sameTest(test, row)),
  );
}

async function withPresentTests(change: Change, { context, arms, files }: Comparison): Promise<Comparison> {
  const { repository, base, fix = base } = change;
  const head = await resolveCommit(repository, 'HEAD');
  const roles = new Map(files.map(({ file, role }) => [file, role]));
  const today = new FileRoles(new Tree(repository.root));
  const testsSince = async (commit: string): Promise<Difference[]> =>
    (await differencesBetween(repository, commit, head)).filter(
      ({ file }) => (roles.get(file) ?? changeRoleOf({ file }, today.roleOf(file).role)) === 'test',
    );
  const [sinceFix, sinceBase] = await Promise.all([testsSince(fix), testsSince(base)]);
  const present = [
    ...files.filter(({ role }) => role !== 'test'),
    ...sinceBase.map((difference) => ({ ...difference, role: 'test' as const })),
  ];
  const [onFix, onBase] = await Promise.all([
    arms.build({ name: 'fix', commit: fix, overlay: sinceFix }),
    orRefusal(arms.build({ name: 'base', commit: base, overlay: testSideOf(present) })),
  ]);
  const impatient = { ...context, timeoutMs: Math.min(context.timeoutMs, MOST_SILENCE_MS) };
  return comparisonOf(
    impatient,
    change,
    { files: present, roles: today },
    { arms, fix: onFix, base: onBase },
  );
}

/** A file that does not load stands for all its tests, under the name `[]`. */
async function reachingIn(
  targets: readonly Target[],
  reach: HunkReach,
  hunks: readonly Hunk[],
): Promise<{ name: string[]; occurrence: number }[]> {
  const found = [];
  for (const target of targets) {
    const run = await reach.run(target);
    if (didNotLoad(run)) found.push({ name: [], occurrence: 1 });
    found.push(...run.tests.filter((test) => hunks.some((hunk) => reach.mayReach(target, run, test, hunk))));
  }
  return found;
}
