// Puts into words why a mutant has its state.
import { clipReason } from '../model/reason.ts';

const REASONS = {
  assertion: 'With the mutant, a test fails by an assertion.',
  exception: 'With the mutant, a test fails, though not by an assertion of its own.',
  load: 'With the mutant, a test file does not load.',
  endless: 'With the mutant, a test never ends or outlasts its timeout.',
  'same-value':
    'The mutated expression has the same value as the original in every test. Add a test with an input for which they differ.',
  'needs-input':
    'The tests pass with the mutant. Add an input for which it changes the result, or an assertion on that result.',
  'needs-assertion':
    'The tests execute the mutant and pass. They lack an assertion on what it changes, or an input for which that change shows.',
  'reach-unknown':
    'The tests pass with the mutant. Whether they execute it is not known, because its file could not be traced.',
  'not-reached': 'No test executes the mutated code.',
  'red-test': 'A test that may execute the mutated code fails even without the mutant.',
  'ran-unmutated':
    'A test also ran or read the source file outside the test process, where the mutant is not applied.',
  'no-test-ran': 'No test ran with the mutant.',
  flaky: 'A test failed with the mutant, and then without the mutant too. The test may be flaky.',
  blocked: 'Redproof stopped the mutant from doing harm, so the tests could not judge it.',
  runaway:
    'The mutant may never end, and was not waited for. Settle it with `redproof mutate --endless wait`.',
  'cannot-run': 'Tests that may execute the mutated code could not be run.',
  'not-tried': 'The mutant has not been tried against every test that could notice it.',
};

export type MutantReasonCode = keyof typeof REASONS;

/** The sentence for a reason code, followed by `detail` if there is one. */
export function mutantReason(code: MutantReasonCode, detail?: string): string {
  return clipReason(detail ? `${REASONS[code]} ${detail}` : REASONS[code]);
}
