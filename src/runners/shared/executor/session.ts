import type { Session, SessionOptions, Worker } from '../../contract.ts';
import { configFailed } from '../refusals.ts';
import { Executor } from './executor.ts';
import type { Listing } from './protocol.ts';

export interface Opened {
  executor: Executor;
  listing: Listing;
}

/** A session whose config and workers live in an executor process, which is started from `entry`. */
export async function openExecutorSession(entry: string, options: SessionOptions): Promise<Session> {
  const first = await startExecutor(entry, options);
  let current = Promise.resolve(first);
  let workers = 0;
  let closed = false;

  // If the executor dies, its current runs fail, and the next run starts a new executor.
  const living = (): Promise<Opened> =>
    (current = current.then((opened) =>
      opened.executor.alive || closed ? opened : startExecutor(entry, options),
    ));

  const worker = (): Worker => {
    const id = ++workers;
    let used: Executor | undefined;
    return {
      run: async (request) => {
        used = (await living()).executor;
        return used.call((api) => api.run(id, request));
      },
      close: () => void used?.call((api) => api.release(id)).catch(() => undefined),
    };
  };
  // Whatever goes wrong here goes wrong again in the run, which reports it.
  const spare: Session['spare'] = (file, count) =>
    void current
      .then(({ executor }) => executor.call((api) => api.spare(file, count)))
      .catch(() => undefined);
  const refresh = (): Promise<boolean> =>
    current.then(({ executor }) => executor.call((api) => api.refresh(), options.limitMs)).catch(() => false);
  const close = async (): Promise<void> => {
    closed = true;
    await (await current).executor.close();
  };
  return { ...first.listing, worker, spare, refresh, close };
}

export async function startExecutor(entry: string, options: SessionOptions): Promise<Opened> {
  const { root, workspace, launch, install, record, limitMs } = options;
  const executor = new Executor(entry, options);
  const request = { root, workspace: workspace.name, launch, install: install.folder, record };
  const listing = await executor.call((api) => api.open(request), limitMs);
  if (!('configError' in listing)) return { executor, listing };
  await executor.close();
  throw configFailed(options, listing.configError);
}
