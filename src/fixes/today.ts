import pLimit from 'p-limit';
import type { Target } from '../experiment/engine.ts';
import { sameTest } from '../model/identity.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { differencesBetween, type Difference } from '../project/git-differences.ts';
import { resolveCommit } from '../project/git.ts';
import type { Change } from './change.ts';
import { collect } from './collection.ts';
import { comparisonOf, testSideOf, type Comparison } from './comparison.ts';
import { verifyFiles, type Rigour } from './file-verdicts.ts';
import { HunkReach } from './hunk-reach.ts';
import type { Hunk } from './hunk.ts';
import { References } from './references.ts';
import type { Today } from './result.ts';
import { roleOf } from './roles.ts';
import { testsReaching, type SelectedFile } from './selection.ts';

/** Behind a barrel every test file imports the changed code. The nearest are tried. */
const MOST_FILES = 60;

/** Whether the tests as they are at `HEAD` would catch the bug of a blind commit: on that commit, and on its base. */
export async function todayOf(
  change: Change,
  own: readonly string[],
  hunks: readonly Hunk[],
  then: Comparison,
  rigour: Rigour,
): Promise<Today> {
  const comparison = await orRefusal(withPresentTests(change, then));
  if (comparison instanceof Refusal) return { state: 'unknown', reason: comparison.message };
  const { fix, context } = comparison;
  const source = [...new Set(hunks.map(({ file }) => file))];
  const near = [...new Set([...own, ...(await testsReaching(source, fix, new References(fix.modules)))])];
  const collected = await Promise.all(
    near.slice(0, MOST_FILES).map(async (file) => ({ file, ...(await collect(fix.engine, file)) })),
  );

  const reach = new HunkReach(comparison, hunks);
  const limit = pLimit(context.slots.jobs);
  const tried = await Promise.all(
    collected.map(
      async ({
        file,
        workspace,
        targets,
      }): Promise<{ selected: SelectedFile; reaching: Awaited<ReturnType<typeof reachingIn>> }> => ({
        selected: { file, workspace, targets, uses: [], guessed: false },
        reaching: await limit(() => reachingIn(targets, reach, hunks)),
      }),
    ),
  );
  const relevant = tried.filter(({ reaching }) => reaching.length > 0);
  const rows = await verifyFiles(
    comparison,
    relevant.map(({ selected }) => selected),
    rigour,
  );

  const caught = rows.find(({ verdict }) => verdict === 'caught');
  if (caught)
    return {
      state: 'repaired',
      reason: 'A test now catches the bug.',
      test: { file: caught.file, name: caught.name },
    };
  const undecided = rows.find(
    (row) =>
      (row.verdict === 'inconclusive' || row.verdict === 'flaky') &&
      relevant.some(
        ({ selected, reaching }) =>
          selected.file === row.file && reaching.some((test) => sameTest(test, row)),
      ),
  );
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
    return { state: 'unknown', reason: 'None of its tests is still there.' };
  return { state: 'open', reason: 'No present test catches the bug.' };
}

async function withPresentTests(change: Change, { context, arms, files }: Comparison): Promise<Comparison> {
  const { repository, base, fix = base } = change;
  const head = await resolveCommit(repository, 'HEAD');
  const roles = new Map(files.map(({ file, role }) => [file, role]));
  const testsSince = async (commit: string): Promise<Difference[]> =>
    (await differencesBetween(repository, commit, head)).filter(
      ({ file }) => (roles.get(file) ?? roleOf(file)) === 'test',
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
  return comparisonOf(context, change, present, { arms, fix: onFix, base: onBase });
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
    if (run.tests.length === 0 && run.errors.length > 0) found.push({ name: [], occurrence: 1 });
    found.push(...run.tests.filter((test) => hunks.some((hunk) => reach.mayReach(target, run, test, hunk))));
  }
  return found;
}
