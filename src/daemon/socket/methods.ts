// The types of the daemon's requests, and the requests that control the daemon itself.
import type { RefusalCode } from '../../model/refusal.ts';

/** One kind of request: what the client sends, and what the daemon answers. */
export interface Method<Params extends object = object, Answer = unknown> {
  params: Params;
  answer: Answer;
}

/** Requests by name. The commands add theirs to `ControlMethods`. */
export type MethodMap = Record<string, Method>;

export type ControlMethods = {
  /** Answers at once, or refuses a client of another version. */
  ping: Method<object, object>;
  /** Ends the daemon, which closes the connection instead of answering. */
  stop: Method<object, never>;
  /** Answers when the daemon's activity or results may next have changed. */
  next: Method<object, object>;
  /** Scans the project, and answers once nothing is left to do. */
  idle: Method<object, object>;
};

/** The refusals that mean that a daemon seems to run but cannot be used. */
export const DAEMON_FAULTS: ReadonlySet<RefusalCode> = new Set([
  'daemon-impostor',
  'daemon-lost',
  'daemon-silent',
  'daemon-version',
]);
