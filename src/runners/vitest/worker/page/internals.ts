// The parts of Vitest's pages that Redproof relies on, beyond their public types. The canaries check them.
import type { TestRunner } from '../internals.ts';
import type { PageJob } from '../page-protocol.ts';

export const VITEST_STATE = '__vitest_browser_runner__';
/** The member of the top window that holds the job under way. */
export const JOB = '__redproof_job';

export interface PageRunner extends TestRunner {
  config: TestRunner['config'] & {
    setupFiles: string[];
    includeTaskLocation?: boolean;
    snapshotOptions: { updateSnapshot: string };
  };
  importFile(path: string, mode: string): Promise<void>;
}

/** Vitest's state in the frame that runs the tests. */
export interface TesterState {
  iframeId: string;
  runner?: PageRunner;
  cleanups: unknown[];
}

export interface WorkerState {
  rpc: object;
  ctx: { providedContext: unknown };
  providedContext: unknown;
  metaEnv: object;
}

/** Vitest's state in the top window. */
export interface TopState {
  orchestrator: {
    createTesters(options: object): Promise<void>;
    sendEventToIframe(event: object): Promise<void>;
  };
}

export function globalOf<T>(owner: object, name: string): T {
  return Reflect.get(owner, name) as T;
}

export function jobUnderWay(): PageJob {
  return globalOf(window.top ?? window, JOB);
}
