// The steps of `verify`: classify the changed files, build the arms, select and run the tests, and
// judge the change.
import type { Context } from '../experiment/context.ts';
import { EVIDENCE, TEST_VERDICTS } from '../judge/fix.ts';
import { countEach } from '../model/counts.ts';
import { clipReason } from '../model/reason.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { slowWayWarning } from '../model/slow-way.ts';
import { Arms, type Arm } from './arms/arms.ts';
import type { Change } from './change/change.ts';
import { changedFilesOf, type ChangedFile } from './change/changed-files.ts';
import { collect } from './change/collection.ts';
import { baseRecipe, comparisonOf, fixRecipe, testSideOf, type MaybeArm } from './comparison.ts';
import { verifyFiles, type VerifyRules } from './file-verdicts.ts';
import type { FollowedUp, FollowUps } from './follow-ups.ts';
import { judgeChange, type ChangeJudgement } from '../judge/change.ts';
import { absentIgnored } from './arms/working-tree.ts';
import { wantsNote } from './notes.ts';
import { changeReason, prepareHint, RUNNER_REPLACED_HINT } from './reasons.ts';
import { References } from './change/references.ts';
import type { VerifiedTest, VerifyResult } from './result.ts';
import type { DeclineCode } from '../judge/change.ts';
import { changesTypes, declineOf, isNewCode, isNoFix } from './change/change-kind.ts';
import { refuseIfCodeIsMissing } from './change/needed-objects.ts';
import { selectTests, typeTestsAmong, type SelectedFile } from './change/selection.ts';
import { isUnsettled, settleSides } from './change/settle-roles.ts';
import { withOtherZones } from './time-zones.ts';

interface ChangeOutcome extends ChangeJudgement, FollowedUp {
  files: readonly ChangedFile[];
  readFromReport?: string[];
}

/** Runs the tests of a change on the fix and on the code before it. Throws a `Refusal` if none can be run. */
export async function verifyChange(
  context: Context,
  change: Change,
  { keep = false, ...verifyRules }: VerifyRules & FollowUps & { keep?: boolean },
): Promise<VerifyResult> {
  await refuseIfCodeIsMissing(change);
  const files = await changedFilesOf(change);
  const decline = certainDecline(files);
  if (decline) return resultOf(declined(decline, files), context, change, verifyRules);
  const arms = await Arms.open(context, change.repository, keep);
  try {
    const result = resultOf(
      await compare(context, change, files, arms, verifyRules),
      context,
      change,
      verifyRules,
    );
    return keep ? { ...result, kept: await arms.keep() } : result;
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal(error.code, arms.withoutPaths(error.message), error.next)
      : error;
  } finally {
    await arms.close();
  }
}

async function compare(
  context: Context,
  change: Change,
  byName: readonly ChangedFile[],
  arms: Arms,
  verifyRules: VerifyRules & FollowUps,
): Promise<ChangeOutcome> {
  // Start the base arm beside the fix arm, using the roles that file names suggest. Those are
  // nearly always right, and the arm is rebuilt if not.
  const early = declineOf(byName) ? undefined : startBase(arms, change, byName);
  const fix = await arms.build(fixRecipe(change));
  const references = new References(fix.modules);
  const sides = await settleSides(byName, fix);
  const { files } = sides;
  const roleInDoubt = files.some(({ inDoubt }) => inDoubt);
  const decline = declineOf(files);
  if (decline === 'only-tests' && roleInDoubt)
    return { verdict: 'inconclusive', code: 'role-in-doubt', files, tests: [] };
  // Tests may stand in a source file, which only the selection finds.
  if (decline && decline !== 'no-tests' && decline !== 'only-types') return declined(decline, files);

  const selected = (await selectTests(files, fix, references)).filter(
    ({ workspace }) => workspace === (context.workspace ?? workspace),
  );
  const selection = decline === 'only-types' ? typeTestsAmong(selected) : selected;
  if (selection.length === 0) return declined(decline ?? 'no-tests', files);
  refuseUnlessRunnable(selection, context, change, arms, fix);
  const sameSides = files.every(({ role }, index) => (role === 'test') === (byName[index]?.role === 'test'));
  const base = await ((sameSides && early) || startBase(arms, change, files));
  const comparison = comparisonOf(context, change, sides, { arms, fix, base });
  const own = await verifyFiles(comparison, selection, verifyRules);
  if (own.length === 0) return declined('no-tests', files);
  const isCaught = own.some(({ verdict }) => verdict === 'caught');
  const tests = inOrder(isCaught ? own : await withOtherZones(own, selection, comparison, verifyRules));

  const has = (wanted: ChangedFile['role']): boolean => files.some(({ role }) => role === wanted);
  const judgement = judgeChange({
    tests,
    dependencyChanged: has('dependency'),
    sourceChanged: has('source'),
    // An edited test that the runner only executes may still guard the types, through a check of the project's own.
    ...(decline === 'only-types' && {
      typesAreTested: selection.length === selected.length && files.some(changesTypes),
    }),
    roleInDoubt,
  });
  const reportOnly = selection.flatMap(({ targets }) =>
    targets.flatMap(({ session }) => session.readsReportOf ?? []),
  );
  const verified = { change, comparison, references, selection, tests, verdict: judgement.verdict };
  const goesOn =
    verifyRules.hunks || verifyRules.save || judgement.verdict === 'blind' || tests.some(wantsNote);
  const more = goesOn ? await (await import('./follow-ups.ts')).followUp(verified, verifyRules) : { tests };
  return { ...judgement, files, readFromReport: [...new Set(reportOnly)], ...more };
}

function inOrder(tests: readonly VerifiedTest[]): VerifiedTest[] {
  const order = (test: VerifiedTest): number =>
    (test.changed ? 0 : TEST_VERDICTS.length) + TEST_VERDICTS.indexOf(test.verdict);
  return tests.toSorted((a, b) => order(a) - order(b));
}

/**
 * The reason to skip a change, if its files alone show one without building an arm or starting a
 * runner.
 */
function certainDecline(files: readonly ChangedFile[]): DeclineCode | undefined {
  const decline = declineOf(files);
  if (decline === 'only-types' && testSideOf(files).length > 0) return undefined;
  const open = files.filter((file) => isUnsettled(file) && (file.role === 'test' || decline === 'no-tests'));
  return open.length === 0 ? decline : undefined;
}

/** Makes the base arm and begins to open its workspaces. */
function startBase(arms: Arms, change: Change, files: readonly ChangedFile[]): Promise<MaybeArm> {
  const base = orRefusal(arms.build(baseRecipe(change, files)));
  const opened = base.then((arm) =>
    arm instanceof Refusal ? [] : Promise.all(testSideOf(files).map(({ file }) => collect(arm.engine, file))),
  );
  // Ignore the error here, because the code that needs the arm or a session gets the same error.
  opened.catch(() => {});
  return base;
}

function refuseUnlessRunnable(
  selection: readonly SelectedFile[],
  context: Context,
  change: Change,
  arms: Arms,
  fix: Arm,
): void {
  const refusals = selection.map(({ problem }) => problem?.refusal);
  const [first] = refusals;
  // An unsupported runner gives an inconclusive verdict. A supported runner that is broken gives a
  // refusal.
  if (!first || refusals.some((refusal) => !refusal || refusal.code === 'unsupported-runner')) return;
  if (first.code === 'runner-not-installed' && change.fix !== undefined)
    throw new Refusal(first.code, first.message, `${first.next} ${RUNNER_REPLACED_HINT}`);
  const [file] = absentIgnored(arms.live, context.root, fix.root);
  const hint = prepareHint(file === undefined ? undefined : { file, certain: false });
  throw new Refusal(first.code, first.message, first.next + hint);
}

function declined(code: DeclineCode, files: readonly ChangedFile[]): ChangeOutcome {
  return { verdict: 'skipped', code, files, tests: [] };
}

function resultOf(
  finding: ChangeOutcome,
  context: Context,
  change: Change,
  { runs, strict, hunks, save }: VerifyRules & FollowUps,
): VerifyResult {
  const { verdict, code, files, tests, today, todayDetail } = finding;
  const result = {
    newCode: isNewCode(change.subjects, files),
    notAFix: isNoFix(change.subjects),
    fix: change.fix ?? null,
    base: change.base,
    subject: change.subjects[0] ?? null,
    counts: countEach(
      TEST_VERDICTS,
      tests.map((test) => test.verdict),
    ),
    evidence: countEach(
      EVIDENCE,
      tests.map((test) => test.evidence),
    ),
    dependencies: files.filter(({ role }) => role === 'dependency').map(({ file }) => file),
    readFromReport: finding.readFromReport ?? [],
    slowWays: [...context.slowWays].map(([name, way]) => slowWayWarning(name, way).reason),
    runs,
    strict,
    workspace: context.workspace ?? null,
    tests,
    hunks: finding.hunks ?? (hunks ? [] : undefined),
    today,
    todayDetail,
    save: finding.save ?? (save ? { saved: false as const, reason: 'The change was declined.' } : undefined),
  };
  const inDoubt = files.filter((changed) => changed.inDoubt).map(({ file }) => file);
  const reason = clipReason(changeReason({ verdict, reasonCode: code, ...result }, inDoubt));
  return { verdict, reasonCode: code, reason, ...result };
}
