import { clipReason } from './reason.ts';
import type { Refusal } from './refusal.ts';

/** Something that could not be covered. No answer calls a project passing over one. */
export interface Problem {
  /** Stable, in kebab case, for programs. */
  kind: string;
  reason: string;
  next: string;
  /** The root-relative folder of the workspace or package that it concerns. */
  workspace: string;
  /** Absent if it concerns the whole folder. */
  file?: string;
}

/** What a file of type tests needs, where a runner lists it among the files that Redproof cannot run. */
export const NEEDS_TYPE_CHECK = 'a type check';

export function problemOf({ code, message, next }: Refusal, workspace: string): Problem {
  return { kind: code, reason: clipReason(message), next, workspace };
}
