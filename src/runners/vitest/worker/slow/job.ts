import type { Choice } from '../../../../model/choice.ts';

/** The one run of a test process of the slow way. Paths are absolute. */
export interface SlowJob extends Choice {
  install: string;
  /** The script that Vitest's pool would have started. */
  entry: string;
  variant: [path: string, text: string][];
  poolId: number;
  /** The module of the project's own runner class. */
  runner?: string;
  hasOwnEnvironment: boolean;
}
