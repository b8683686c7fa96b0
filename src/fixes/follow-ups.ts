// The optional steps after a verdict: notes, `--hunks`, `--save`, and whether the present tests
// catch the bug.
import type { Target } from '../experiment/engine.ts';
import type { Change } from './change/change.ts';
import { isNoFix } from './change/change-kind.ts';
import { collect, sessionsAround } from './change/collection.ts';
import { fixRecipe, type Comparison } from './comparison.ts';
import type { VerifyRules } from './file-verdicts.ts';
import { HunkReach } from './hunks/reach.ts';
import { hunkStates } from './hunks/states.ts';
import { hunksOf } from './hunks/hunk.ts';
import { wantsNote, withNotes } from './notes.ts';
import type { References } from './change/references.ts';
import type { VerifiedTest, VerifyResult } from './result.ts';
import type { ChangeVerdict } from '../judge/change.ts';
import { saveFix } from './hunks/save.ts';
import { testsReaching, type SelectedFile } from './change/selection.ts';
import { todayOf } from './audit/present-tests.ts';

/** What to find out beside the verdict. */
export interface FollowUps {
  hunks: boolean;
  save: boolean;
  /** For a blind commit, find out whether the present tests catch its bug. */
  today: boolean;
  /**
   * When to explain why a changed test passes on the old code. The notes cost a run, and matter
   * little if another test is caught.
   */
  notes: 'always' | 'unless-caught';
}

export interface Verified {
  change: Change;
  comparison: Comparison;
  references: References;
  selection: readonly SelectedFile[];
  tests: VerifiedTest[];
  verdict: ChangeVerdict;
}

export type FollowedUp = Pick<VerifyResult, 'tests' | 'hunks' | 'today' | 'todayDetail' | 'save'>;

export async function followUp(verified: Verified, wanted: FollowUps & VerifyRules): Promise<FollowedUp> {
  const { change, comparison, selection, tests, verdict } = verified;
  const hunks = await hunksOf(change.repository, comparison.files, comparison.fix.modules);
  const reach = new HunkReach(comparison, hunks);
  const parts = { comparison, reach, hunks };
  const result: FollowedUp = { tests };

  if (tests.some(wantsNote) && (wanted.notes === 'always' || verdict !== 'caught'))
    result.tests = await withNotes(tests, selection, parts);
  if (wanted.hunks) {
    const targetsFor = (file: string): Promise<Target[]> => targetsNear(file, verified);
    result.hunks = await hunkStates(hunks, { comparison, reach, fixRecipe: fixRecipe(change), targetsFor });
  }
  if (wanted.save) result.save = await saveFix(change.subjects[0], tests, selection, parts);
  if (wanted.today && verdict === 'blind' && !isNoFix(change.subjects)) {
    // Close the open sessions, because their global set-up may hold a port or a database that the
    // next arms need.
    await comparison.arms.closeSessions();
    const { state, ...detail } = await todayOf(
      change,
      selection.map(({ file }) => file),
      hunks,
      comparison,
      wanted,
    );
    Object.assign(result, { today: state, todayDetail: detail });
  }
  return result;
}

/**
 * The test files to try for a source file: the change's own, then those that import it. If no test
 * imports it, all the tests of its workspace are tried.
 */
async function targetsNear(
  source: string,
  { comparison: { fix }, references, selection, tests }: Verified,
): Promise<Target[]> {
  const importing = await testsReaching([source], fix, references);
  const others =
    importing.length > 0
      ? importing
      : (await sessionsAround(fix.engine, source)).flatMap(({ testFiles }) =>
          testFiles.map(({ file }) => file),
        );
  const catching = tests.filter(({ verdict }) => verdict === 'caught').map(({ file }) => file);
  const files = new Set([...catching, ...selection.map(({ file }) => file), ...others]);
  return (await Promise.all([...files].map((file) => collect(fix.engine, file)))).flatMap(
    ({ targets }) => targets,
  );
}
