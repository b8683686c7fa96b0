import type { Target } from '../experiment/engine.ts';
import type { Change } from './change.ts';
import { collect, sessionsAround } from './collection.ts';
import { fixRecipe, type Comparison } from './comparison.ts';
import type { Rigour } from './file-verdicts.ts';
import { HunkReach } from './hunk-reach.ts';
import { hunkStates } from './hunk-states.ts';
import { hunksOf } from './hunk.ts';
import { wantsNote, withNotes } from './notes.ts';
import type { References } from './references.ts';
import type { ChangeVerdict, VerifiedTest, VerifyResult } from './result.ts';
import { saveFix } from './save.ts';
import { testsReaching, type SelectedFile } from './selection.ts';
import { todayOf } from './today.ts';

/** What to find out beside the verdict. */
export interface FollowUps {
  hunks: boolean;
  save: boolean;
  /** For a blind commit. */
  today: boolean;
  /** They cost a run, which is of little use beside a catch. */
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

export async function followUp(verified: Verified, wanted: FollowUps & Rigour): Promise<FollowedUp> {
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
  if (wanted.today && verdict === 'blind') {
    // Their global set-up may hold what the next arms need.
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

/** The change's own tests, then those that import a file. What nothing imports, any test may read. */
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
