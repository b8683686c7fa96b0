// The messages between the Vitest executor and a page of a browser project.
import type { Choice } from '../../../model/choice.ts';
import type { ErrorFacts } from '../../../model/facts.ts';
import type { RunEvent } from '../../../runtime/events.ts';

/** The function of the top window that sends a JSON list of events to the executor. */
export const SEND = '__redproof_send';
/** The function of the top window that makes one run. It resolves to why the run broke off, if it did. */
export const RUN = '__redproof_run';
/** The function of the top window that removes the frame for tests. False if the tests have changed the top window. */
export const DROP_FRAME = '__redproof_drop';
/** Where a used page asks for a module. The module's URL follows. */
export const MODULE_PATH = '/__redproof__/module?';
/** Where a used page's modules seem to lie, in stacks. Their key follows. */
export const STACK_PATH = '/__redproof__/evaluated/';

export interface PageJob extends Choice {
  /** The test file, as Vitest names it. */
  moduleId: string;
  /** What the config and the global set-up provide to tests. */
  provided: Record<string, unknown>;
  /** By path, a name for each text of the variant. */
  texts: Record<string, string>;
  poolId: number;
  /** The run is a canary's, which the project's set-up files must not disturb. */
  isCanary?: boolean;
}

/** A module as a function body, which a used page can evaluate again for each run. */
export interface PageModule {
  key: number;
  /** The file that it was made from, if a variant can replace that. */
  path?: string;
  code?: string;
  failure?: string;
}

/** A thrown value in a page. Only the executor has the source maps for its stack. */
export interface Thrown {
  stack?: string;
  showDiff?: true;
  /** What Vitest wrapped in the error of a file that did not load. */
  cause?: { message: string; stack?: string };
}

export type PageError = ErrorFacts & { thrown?: Thrown };

export type PageEvent =
  | RunEvent
  /** The page had loaded these URLs before the project's tests. */
  | { type: 'preloaded'; urls: string[] }
  /** A used page has evaluated the module of this key. */
  | { type: 'evaluated'; key: number }
  /** A test has used the DevTools protocol, which can change anything in the browser. */
  | { type: 'devtools' }
  /** Vitest has read this snapshot file. */
  | { type: 'read'; path: string };
