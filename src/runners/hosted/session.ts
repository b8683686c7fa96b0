import { Refusal } from '../../model/refusal.ts';
import type { Session, SessionOptions, Worker } from '../contract.ts';
import { Executor } from './executor.ts';
import type { HostApi, Listing } from './protocol.ts';

/** For the teardown of a global set-up. */
const CLOSE_LIMIT_MS = 15_000;

interface Opened {
  executor: Executor<HostApi>;
  listing: Listing;
}

/** A session whose config and workers live in an executor process, which is started from `entry`. */
export async function openHosted(entry: string, options: SessionOptions): Promise<Session> {
  const first = await start(entry, options);
  let current = Promise.resolve(first);
  let workers = 0;

  // An executor that died costs the runs that it had under way, and no later one.
  const living = (): Promise<Opened> =>
    (current = current.then((opened) => (opened.executor.alive ? opened : start(entry, options))));

  const worker = (): Worker => {
    const id = ++workers;
    let used: Executor<HostApi> | undefined;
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
    const { executor } = await current;
    await executor.call((api) => api.close(), CLOSE_LIMIT_MS).catch(() => undefined);
    await executor.kill();
  };
  return { ...first.listing, worker, spare, refresh, close };
}

async function start(entry: string, options: SessionOptions): Promise<Opened> {
  const { root, workspace, launch, install, record, limitMs } = options;
  const executor = new Executor<HostApi>(entry, options);
  const request = { root, workspace: workspace.name, launch, install: install.folder, record };
  const listing = await executor.call((api) => api.open(request), limitMs);
  if (!('configError' in listing)) return { executor, listing };
  await executor.kill();
  throw new Refusal(
    'config-failed',
    `The ${install.label} config of workspace ${workspace.name} did not load: ${listing.configError}`,
    "Mend the config until the workspace's own test script runs.",
  );
}
