import type { Choice } from '../../../../model/choice.ts';
import type { ProjectSetup } from '../protocol.ts';

/** The one run of a test process of the slow way. Paths are absolute. */
export interface SlowJob extends Choice {
  setup: ProjectSetup;
  path: string;
  variant: [path: string, text: string][];
  workerId: number;
}

export interface SlowWorkerApi {
  run(job: SlowJob): Promise<void>;
}
