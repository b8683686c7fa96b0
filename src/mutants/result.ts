// What `mutate` reports of one mutant.
import type { Failure } from '../model/failure.ts';
import type { TestFile, TestName } from '../model/identity.ts';
import type { Mutant } from './mutant.ts';
import type { OperatorName } from './operators/index.ts';
import type { MutantReasonCode } from './reasons.ts';

export const MUTANT_STATES = ['survived', 'not-reached', 'killed', 'timeout', 'ignored', 'error'] as const;
export type MutantState = (typeof MUTANT_STATES)[number];

/** Whether a mutant's verdict is that no test notices it. */
export function isUnnoticed(result: { state: MutantState } | undefined): boolean {
  return result?.state === 'survived' || result?.state === 'not-reached';
}

export interface MutantResult {
  id: string;
  file: string;
  line: number;
  column: number;
  /** The exact text at `line` and `column`. Writing `new` in its place gives the mutant. */
  old: string;
  new: string;
  operator: OperatorName;
  /** The name of the function around the mutant. Empty outside any named function. */
  function: string;
  state: MutantState;
  reasonCode: MutantReasonCode | NonNullable<Mutant['ignored']>['code'];
  reason: string;
  /** For the state `error`: `budget` if the time ran out before the mutant was tried, and otherwise `reasonCode`. */
  undecided?: MutantReasonCode | 'budget';
  /** For a runaway: the count of steps at which it was stopped. */
  steps?: number;
  evidence?: 'assertion' | 'exception' | 'load';
  /** The test that killed the mutant or never ended. The name is `[]` if the file as a whole did. */
  test?: TestFile & TestName;
  failure?: Failure;
  /** For a mutant that survived or was not reached: what the tests most likely lack. */
  missing?: 'input' | 'assertion' | 'test';
  /** For a survivor: the first few tests that reached it, and how many did. */
  reachedBy?: { file: string; name: string[] }[];
  reachedByCount?: number;
  /** For a survivor: the project's TypeScript rejects it, so the types guard against it where the tests do not. */
  typeError?: true;
  /** For a survivor: the whole lines that it touches, without and with the mutation. */
  lines?: { before: string[]; after: string[] };
}
