import { agreesWith, type Environment } from '../daemon/agreement.ts';
import type { Daemon } from '../daemon/daemon.ts';
import type { Caller } from '../daemon/server.ts';
import type { Context } from '../experiment/context.ts';
import { Refusal } from '../model/refusal.ts';
import { readStore } from '../store/access.ts';
import { changesHere, type ChangesOptions } from './changes.ts';
import { contextOf } from './context.ts';
import { defectsHere, type DefectsOptions } from './defects.ts';
import { proveHere, type ProveOptions } from './prove.ts';
import { runHere, type RunOptions } from './run.ts';
import { storedResults } from './status.ts';
import { waitHere, type WaitOptions } from './wait.ts';
import { whyHere, type WhyOptions } from './why.ts';

/** The options of any command that the daemon answers. */
export type Params = ChangesOptions &
  DefectsOptions &
  ProveOptions &
  RunOptions &
  WaitOptions &
  WhyOptions & { environment: Environment };

/** The daemon's answer to one request. Null tells the client to do the work itself. */
export async function serve(
  daemon: Daemon,
  request: string,
  params: Params,
  caller: Caller,
): Promise<object | null> {
  const { scheduler } = daemon;
  if (request === 'ping') return {};
  if (request === 'stop') return daemon.stop('it was asked to');
  if (request === 'next') return scheduler.changed.next(caller.signal).then(() => ({}));
  if (request === 'idle') {
    scheduler.wake();
    while (!scheduler.idle && !caller.signal.aborted) await scheduler.changed.next(caller.signal);
    return {};
  }
  const { root, stateDir } = daemon.context();
  const context = contextOf({ ...params, ...caller, root, stateDir });
  if (request === 'wait') return waitHere(params, context, daemon);
  if (request === 'changes') return changesHere(params, context, daemon);
  // Another state folder holds other results.
  if ((params.stateDir ?? stateDir) !== stateDir) return null;

  switch (request) {
    case 'summary':
    case 'status': {
      const paths = request === 'status' ? (params.paths ?? []) : [];
      const results = await storedResults(request, { ...params, paths }, context, daemon);
      if (results.notCurrent.length > 0 && scheduler.idle) scheduler.wake();
      return results;
    }
    case 'why':
      return whyHere(params, context);
    case 'defects': {
      const listed = await defectsHere(params, context);
      if (!listed.verified && scheduler.idle) scheduler.wake();
      return listed;
    }
    case 'pause':
      return scheduler.pause(caller.signal).then(() => null);
    case 'run':
    case 'prove':
      return takeOver(daemon, params.environment, context, () =>
        request === 'run' ? runHere(params, context) : proveHere(params, context),
      );
    default:
      throw new Refusal(
        'bad-request',
        'The daemon knows no such request.',
        'Use the redproof command or its API.',
      );
  }
}

/** The scheduler stands back until the client leaves, whichever of them does the work. */
async function takeOver(
  daemon: Daemon,
  environment: Environment,
  context: Context,
  work: () => Promise<object>,
): Promise<object | null> {
  const agrees = (): Promise<boolean> =>
    readStore(context, async (store) => agreesWith(environment, store, context));
  await daemon.scheduler.pause(context.signal);
  if (!(await agrees())) return null;
  daemon.log('Doing the work of a command');
  const done = await work();
  // A file that ran for the first time may have read a variable on which they differ.
  return (await agrees()) ? done : null;
}
