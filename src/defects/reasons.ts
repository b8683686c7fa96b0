// Puts the reason code of each named defect into words.
import type { DefectReason } from '../judge/defect.ts';
import { clipReason } from '../model/reason.ts';

/** Why a definition was not tried, although its anchors match. */
export type Obstacle =
  | 'not-run'
  | 'not-collected'
  | 'no-such-project'
  | 'no-such-test'
  | 'ambiguous-test'
  | 'unparsable'
  | 'cannot-run';

const WORDS: Record<DefectReason | Obstacle, string> = {
  assertion: 'The test fails by its own assertion with the mutation, twice, and passes without it.',
  passed:
    'The test reached the mutation and passed. Give it an input or an assertion that tells the two apart.',
  exception: 'The test failed because something was thrown, not by its own assertion.',
  timeout: 'The test ran past its timeout instead of failing an assertion.',
  endless: 'With the mutation the run never ended.',
  crashed: 'With the mutation the test process exited or crashed.',
  unhandled: 'An unhandled error occurred outside the test.',
  inverted: 'The test is marked as expected to fail, so its failure does not count as a failed assertion.',
  unknown: 'The test failed in a way that Redproof cannot read.',
  'not-repeated': 'The test failed with the mutation, but not again in a confirming run. It may be flaky.',
  blocked: 'Redproof stopped the mutated code from doing harm, so the test could not judge it.',
  'red-before': 'The test does not pass without the mutation. Mend it first.',
  'skipped-before': 'The test is skipped.',
  'red-after': 'The test passed without the mutation at first, but not afterwards. It may be flaky.',
  'load-failed': 'With the mutation the test file did not load.',
  'hook-failed': 'With the mutation a hook failed, not the test itself.',
  'fixture-failed': 'With the mutation a fixture failed, not the test itself.',
  skipped: 'With the mutation the test was skipped.',
  missing: 'With the mutation the file no longer declares the test.',
  'not-loaded':
    'The test never loaded the mutated file. It may be mocked, or the test may use a build of it.',
  'not-reached': 'The test never executed the changed statement. Name a test that does.',
  'ran-unmutated':
    'The file was also run by another process, or read as data, without the mutation, so the result says nothing.',
  'not-run': 'The defect has not been proven yet. Run `redproof prove`.',
  'not-collected': "The runner does not collect the test file. Check the path and the runner's patterns.",
  'no-such-project': 'No runner project of that name collects the test file.',
  'no-such-test': 'The test file has no such test.',
  'ambiguous-test': 'Several tests have that name.',
  unparsable: 'The mutated code does not parse.',
  'cannot-run': 'The test could not be run.',
};

export function inWords(code: DefectReason | Obstacle, detail?: string): string {
  return clipReason(detail ? `${WORDS[code]} ${detail}` : WORDS[code]);
}
