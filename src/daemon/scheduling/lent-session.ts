// Lets a background job use a session that the daemon keeps, without the power to close it.
import type { RunFacts } from '../../model/facts.ts';
import type { RunRequest, Session, Worker } from '../../runners/contract.ts';

export interface LendingListener {
  onRunStarted(request: RunRequest): void;
  onRunEnded(facts: RunFacts): void;
}

/** When `signal` aborts, the runs under way are ended and reject with its reason. The session stays open. */
export function lentSession(session: Session, signal: AbortSignal, listener: LendingListener): Session {
  const worker = (): Worker => {
    const inner = session.worker();
    const close = (): void => inner.close();
    const run = async (request: RunRequest): Promise<RunFacts> => {
      signal.throwIfAborted();
      signal.addEventListener('abort', close);
      listener.onRunStarted(request);
      try {
        const facts = await inner.run(request);
        listener.onRunEnded(facts);
        return facts;
      } finally {
        signal.removeEventListener('abort', close);
        // A run whose process was ended here looks like a crash, and must not reach a judge.
        signal.throwIfAborted();
      }
    };
    return { run, close };
  };
  return { ...session, worker, close: () => Promise.resolve() };
}
