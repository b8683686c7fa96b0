import { clipReason } from './reason.ts';
import type { Refusal, RefusalCode } from './refusal.ts';
import type { Warning } from './warning.ts';

/** The kinds of problem that do not begin as a `Refusal`. `doctor` lists warnings as problems too. */
export type ProblemKind =
  | 'bad-definitions'
  | 'remote-connection'
  | 'bad-manifest'
  | 'crashed'
  | 'held'
  | 'hook-failed'
  | 'load-failed'
  | 'no-test-files'
  | 'no-tests'
  | 'not-listed'
  | 'outside-root'
  | 'type-tests'
  | 'unhandled-error'
  | 'unsupported-file'
  | 'untrusted-config'
  | Warning['kind'];

/**
 * A part of the project that Redproof could not cover. While there is one, no answer says that the project
 * passes.
 */
export interface Problem {
  /** A problem that leaves nothing to answer ends the command, with its kind as the refusal's code. */
  kind: RefusalCode;
  reason: string;
  next: string;
  /** The root-relative folder of the workspace or package that it concerns. */
  workspace: string;
  /** Absent if the problem concerns the whole folder. */
  file?: string;
  /** The entry of the `skip` setting which records that these tests are not run. Absent if none can. */
  skip?: string;
}

/** Begins what a file of type tests needs, where a runner lists it among the files that Redproof cannot run. */
export const NEEDS_TYPE_CHECK = 'a type check';

export function problemOf({ code, message, next }: Refusal, workspace: string): Problem {
  return { kind: code, reason: clipReason(message), next, workspace };
}
