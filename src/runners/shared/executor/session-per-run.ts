// A session whose every run has an executor of its own, so that no run gets what an earlier one transformed.
import pLimit from 'p-limit';
import type { RunFacts } from '../../../model/facts.ts';
import type { RunRequest, Session, SessionOptions, Worker } from '../../contract.ts';
import { startExecutor, type Opened } from './session.ts';
import { WorkerIds } from './worker-ids.ts';

export async function openSessionPerRun(entry: string, options: SessionOptions): Promise<Session> {
  const first = await startExecutor(entry, options);
  const { mostAtOnce = Infinity, ...listing } = first.listing;
  const [turns, workerIds] = [pLimit(mostAtOnce), new WorkerIds()];
  /** The executor that listed the files makes the first run. */
  let unused: Opened | undefined = first;
  const workers = new Set<AbortController>();
  const underWay = new Set<Promise<unknown>>();

  const worker = (): Worker => {
    const closed = new AbortController();
    workers.add(closed);
    const runAs = async (id: number, request: RunRequest): Promise<RunFacts> => {
      const taken = unused;
      unused = undefined;
      const { executor } = taken ?? (await startExecutor(entry, options));
      const release = (): void => void executor.call((api) => api.release(id)).catch(() => undefined);
      closed.signal.addEventListener('abort', release);
      try {
        if (closed.signal.aborted) release();
        return await executor.call((api) => api.run(id, request));
      } finally {
        closed.signal.removeEventListener('abort', release);
        await executor.close();
      }
    };
    return {
      run: (request) => {
        const facts = turns(() => workerIds.take((id) => runAs(id, request)));
        underWay.add(facts);
        return facts.finally(() => underWay.delete(facts));
      },
      close: () => {
        workers.delete(closed);
        closed.abort();
      },
    };
  };
  const refresh = async (): Promise<boolean> => {
    const stale = unused;
    unused = undefined;
    await stale?.executor.close();
    return true;
  };
  const close = async (): Promise<void> => {
    for (const closed of workers) closed.abort();
    await Promise.allSettled([refresh(), ...underWay]);
  };
  return { ...listing, worker, refresh, close };
}
