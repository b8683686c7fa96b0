import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../daemon/socket/client.ts';
import { launchDaemon, type DaemonInUse, type Lifetime } from '../daemon/launch.ts';
import { trustListing, type TrustListing } from '../daemon/trust.ts';
import type { Context } from '../experiment/context.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { isAlive } from '../process/alive.ts';
import { projectFiles } from '../project/files.ts';
import { findRoot } from '../project/root.ts';
import { discoverWorkspaces } from '../runners/discovery/workspaces.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';

export interface StartOptions extends CommonOptions {
  /** Whether the daemon may run the project's code, or a function that decides on seeing what it would run. */
  trust?: boolean | ((listing: TrustListing) => boolean | Promise<boolean>);
}

export type StartAnswer = Answer<
  'start',
  { pid: number; /** False if it was running already. */ started: boolean; listing: TrustListing }
>;
export type StopAnswer = Answer<'stop', { /** Null if none was running. */ pid: number | null }>;

const GONE_LIMIT_MS = 2_000;

/**
 * Starts the daemon, which outlives the caller. Rejects with a `Refusal` unless `trust` allows it.
 */
export async function start(options: StartOptions = {}): Promise<StartAnswer> {
  const { pid, started, listing } = await startOrJoin(options, 'outlives-caller');
  return answer('start', { pid, started, listing });
}

/** Like `start`, for a long command such as `watch`: a daemon that this starts ends with the calling process. */
export function startForNow(options: StartOptions): Promise<DaemonInUse> {
  return startOrJoin(options, 'ends-with-caller');
}

async function startOrJoin(
  options: StartOptions,
  lifetime: Lifetime,
): Promise<DaemonInUse & { listing: TrustListing }> {
  const context = contextOf(options);
  const { root, signal, slots, timeoutMs, isolate } = context;
  const listing = await listingOf(context);
  const running = await orRefusal(Client.connect(root, signal));
  if (running instanceof Client) {
    await running.ask('ping').finally(() => running.close());
    return { pid: running.pid, started: false, listing };
  }
  if (running && running.code !== 'daemon-impostor') throw running;

  if (!(typeof options.trust === 'function' ? await options.trust(listing) : options.trust)) {
    const configs = listing.workspaces.flatMap((workspace) => workspace.configs);
    throw new Refusal(
      'not-trusted',
      `The daemon would run the tests in ${root}${configs.length > 0 ? `, and ${configs.join(', ')},` : ''} at every save, and that was not agreed to.`,
      'If you trust the project, run `redproof start --trust`.',
    );
  }
  const daemonOptions = { trusted: listing, jobs: slots.jobs, timeoutMs, isolate };
  return { ...(await launchDaemon(daemonOptions, lifetime, signal)), listing };
}

/** What `start` would ask the user to trust. Executes no project code. */
export async function trustListingOf(options: CommonOptions): Promise<TrustListing> {
  return listingOf(contextOf(options));
}

async function listingOf(context: Context): Promise<TrustListing> {
  const { root, stateDir, settings } = context;
  return trustListing(context, await discoverWorkspaces(root, settings, projectFiles(root, stateDir)));
}

/** Resolves once the daemon and all its processes are gone. It works whatever the settings say. */
export async function stop({ cwd = '.', root, signal }: CommonOptions = {}): Promise<StopAnswer> {
  const client = await Client.connect(findRoot(cwd, root), signal);
  if (!client) return answer('stop', { pid: null });
  // The daemon sends no answer to `stop`: it exits, which closes the connection.
  await orRefusal(client.ask('stop', {}, { signal }));
  signal?.throwIfAborted();
  for (const end = Date.now() + GONE_LIMIT_MS; isAlive(client.pid) && Date.now() < end;) await sleep(10);
  return answer('stop', { pid: client.pid });
}
