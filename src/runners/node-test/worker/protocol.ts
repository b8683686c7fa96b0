import type { ErrorFacts } from '../../../model/facts.ts';
import type { FileJob } from '../../../runtime/job.ts';

export interface NodeTestJob extends FileJob {
  /** The name under which the file itself is a test, should it turn out not to use node:test. */
  script?: string;
}

export type SetUp = { env: NodeJS.ProcessEnv } | { error: ErrorFacts };

export interface GlobalSetupApi {
  setUp(path: string): Promise<SetUp>;
  tearDown(): Promise<void>;
}
