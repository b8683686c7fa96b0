import { chooseChange } from '../fixes/change/change.ts';
import type { VerifyResult } from '../fixes/result.ts';
import { verifyChange } from '../fixes/verify.ts';
import type { Warning } from '../model/warning.ts';
import { openRepository, resolveCommit } from '../project/git/repository.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { leftOutWarnings } from './shared/left-out.ts';
import { wholeNumber } from './shared/usage.ts';

export interface VerifyOptions extends CommonOptions {
  /** The fix. By default, the working tree, or `HEAD` if that is clean. */
  commit?: string;
  /** Use the merge base with this ref as the code before the fix. */
  against?: string;
  /**
   * How often each test file runs on the fix and on the base. By default once, and failures are
   * repeated.
   */
  runs?: number;
  /** Count only assertions on the exact base. */
  strict?: boolean;
  /** Undo each source hunk alone, to see whether a test fails without it. */
  hunks?: boolean;
  /** Write a fix that an assertion catches as a named defect. */
  save?: boolean;
  /** Leave the temporary checkouts in which the tests ran. The caller removes them. */
  keep?: boolean;
}

export type VerifyAnswer = Answer<'verify', VerifyResult & { warnings: Warning[] }>;

/** Runs the tests of a change on the code before it. Throws a `Refusal` if it cannot answer. */
export async function verify(options: VerifyOptions = {}): Promise<VerifyAnswer> {
  const verifyRules = { runs: wholeNumber('runs', options.runs, 1) ?? 1, strict: options.strict ?? false };
  const context = contextOf(options);
  const repository = await openRepository(context.root);
  const change = await chooseChange(repository, options);
  const today = options.commit !== undefined && change.fix !== (await resolveCommit(repository, 'HEAD'));
  const followUps = {
    hunks: options.hunks ?? false,
    save: options.save ?? false,
    today,
    notes: 'always' as const,
  };
  const result = await verifyChange(context, change, {
    ...verifyRules,
    ...followUps,
    keep: options.keep,
  }).finally(() => context.signal.throwIfAborted());
  return answer('verify', { ...result, warnings: await leftOutWarnings(context) });
}
