// The calls that Redproof makes to an executor process.
import type { RunFacts } from '../../../model/facts.ts';
import type { TestFile } from '../../../model/identity.ts';
import type { Launch } from '../../../model/workspace.ts';
import type { RunRequest, Session } from '../../contract.ts';

export interface OpenRequest {
  root: string;
  workspace: string;
  launch: Launch;
  /** The folder of the project's runner. */
  install: string;
  record: boolean;
}

export interface Listing extends Omit<Session, 'worker' | 'spare' | 'refresh' | 'close'> {
  /** How many test files may run at once, where each run has an executor of its own. */
  mostAtOnce?: number;
}

/** One loaded config in an executor, and the workers that run its files. */
export interface LoadedConfig {
  readonly listing: Listing;
  /** Workers are numbered by the caller, and made on first use. */
  run(worker: number, request: RunRequest): Promise<RunFacts>;
  spare?(file: TestFile, count: number): Promise<void>;
  /** Absent if nothing that a run has read is kept for the next. */
  refresh?(): Promise<boolean>;
  release(worker: number): void;
  close(): Promise<void>;
}

/** What an executor offers the process that started it. */
export interface ExecutorApi extends Required<Omit<LoadedConfig, 'listing'>> {
  open(request: OpenRequest): Promise<Listing | { configError: string }>;
}
