// The daemon's handler for each request that a client can send.
import { agreesWith, type Environment } from '../../daemon/environment.ts';
import type { Daemon } from '../../daemon/daemon.ts';
import type { Caller } from '../../daemon/socket/server.ts';
import type { Context } from '../../experiment/context.ts';
import { memoized } from '../../model/memoized.ts';
import { Refusal } from '../../model/refusal.ts';
import { readStore } from '../../store/access.ts';
import { changesHere } from '../changes.ts';
import { contextOf, type CommonOptions } from './context.ts';
import type { DaemonMethods } from './daemon-methods.ts';
import { defectsHere } from '../defects.ts';
import { proveHere } from '../prove.ts';
import { runHere } from '../run.ts';
import { storedResults, type StatusOptions } from '../status.ts';
import { waitHere } from '../wait.ts';
import { whyHere } from '../why.ts';

type Handlers = {
  [Name in keyof DaemonMethods]: (
    params: DaemonMethods[Name]['params'],
    daemon: Daemon,
    caller: Caller,
  ) => Promise<DaemonMethods[Name]['answer']>;
};

const HANDLERS: Handlers = {
  ping: async () => ({}),
  stop: (_params, daemon) => daemon.stop('it was asked to'),
  next: (_params, { scheduler }, { signal }) => scheduler.changed.next(signal).then(() => ({})),
  idle: (_params, { scheduler }, { signal }) => scheduler.untilIdle(signal).then(() => ({})),
  wait: (params, daemon, caller) => waitHere(params, contextFor(params, daemon, caller), daemon),
  changes: (params, daemon, caller) => changesHere(params, contextFor(params, daemon, caller), daemon),
  summary: onSameStore((params, context, daemon) =>
    resultsAndWake('summary', { ...params, paths: [] }, context, daemon),
  ),
  status: onSameStore((params, context, daemon) => resultsAndWake('status', params, context, daemon)),
  why: onSameStore(whyHere),
  defects: onSameStore(async (params, context, { scheduler }) => {
    const listed = await defectsHere(params, context);
    if (!listed.verified && scheduler.idle) scheduler.wake();
    return listed;
  }),
  run: onSameStore((params, context, daemon) =>
    takeOver(daemon, params.environment, context, () => runHere(params, context)),
  ),
  mutate: onSameStore(async (params, context, daemon) => {
    // With `all`, a later turn could not tell what the earlier ones have tried.
    const takesTurns = !params.all && (await agrees(params.environment, context));
    const done = takesTurns
      ? await (await import('../mutate.ts')).mutateInDaemon(params, context, daemon)
      : null;
    if (done && (await agrees(params.environment, context))) return done;
    return daemon.scheduler.pause(context.signal).then(() => null);
  }),
  pause: onSameStore((_params, { signal }, { scheduler }) => scheduler.pause(signal).then(() => null)),
  prove: onSameStore((params, context, daemon) =>
    takeOver(daemon, params.environment, context, () => proveHere(params, context)),
  ),
  async 'editor-open'({ files, saved }, daemon, { signal }) {
    const editors = await editorsOf(daemon);
    signal.throwIfAborted();
    editors.open(signal, files, saved);
    return {};
  },
  'editor-tests': async (_params, daemon, { signal }) => (await editorsOf(daemon)).nextTests(signal),
  'editor-evidence': async (_params, daemon, { signal }) => (await editorsOf(daemon)).nextEvidence(signal),
  'editor-line': async (params, daemon) => (await editorsOf(daemon)).line(params),
  async 'editor-run'({ paths }, daemon, caller) {
    await daemon.scheduler.pause(caller.signal);
    daemon.log('Doing the work of a command');
    await runHere({ paths, all: true }, contextFor({}, daemon, caller));
    return {};
  },
  async accept(params, { root, stateDir }, { signal }) {
    return (await import('../accept.ts')).accept({ ...params, root, stateDir, signal });
  },
  async repair(params, daemon, caller) {
    await daemon.scheduler.pause(caller.signal);
    return (await import('../defects-upkeep.ts')).repairHere(params, contextFor({}, daemon, caller));
  },
};

/** A daemon that no editor joins never loads this code. */
const editorsOf = memoized(async (daemon: Daemon) => {
  const { Editors } = await import('../../daemon/editors/editors.ts');
  return new Editors(daemon);
});

/** Answers a request as it came over the socket. The client has the same build, so its parameters fit the name. */
export async function serve(
  daemon: Daemon,
  request: string,
  params: unknown,
  caller: Caller,
): Promise<object | null> {
  if (!Object.hasOwn(HANDLERS, request))
    throw new Refusal(
      'bad-request',
      'The daemon knows no such request.',
      'Use the redproof command or its API.',
    );
  return HANDLERS[request as keyof Handlers](params as never, daemon, caller);
}

function contextFor(params: CommonOptions, daemon: Daemon, caller: Caller): Context {
  const { root, stateDir } = daemon.context();
  return contextOf({ ...params, ...caller, root, stateDir });
}

/** Answers null to a client with another state folder. That client has other results, so it must do the work itself. */
function onSameStore<Params extends CommonOptions, Answer>(
  work: (params: Params, context: Context, daemon: Daemon) => Promise<Answer>,
): (params: Params, daemon: Daemon, caller: Caller) => Promise<Answer | null> {
  return async (params, daemon, caller) => {
    const context = contextFor(params, daemon, caller);
    return (params.stateDir ?? daemon.stateDir) === daemon.stateDir ? work(params, context, daemon) : null;
  };
}

/** Gives the stored results. If some are not current, the watcher may have missed an edit, so an idle daemon scans. */
async function resultsAndWake<Command extends string>(
  command: Command,
  options: StatusOptions,
  context: Context,
  daemon: Daemon,
): ReturnType<typeof storedResults<Command>> {
  const results = await storedResults(command, options, context, daemon);
  if (results.notCurrent.length > 0 && daemon.scheduler.idle) daemon.scheduler.wake();
  return results;
}

/**
 * Does a client's work if their environments agree, and otherwise returns null. In both cases the
 * scheduler pauses until the client disconnects.
 */
async function takeOver<Answer>(
  daemon: Daemon,
  environment: Environment,
  context: Context,
  work: () => Promise<Answer>,
): Promise<Answer | null> {
  await daemon.scheduler.pause(context.signal);
  if (!(await agrees(environment, context))) return null;
  daemon.log('Doing the work of a command');
  const done = await work();
  // Check again, because a file that ran for the first time may have read a variable on which
  // client and daemon differ.
  return (await agrees(environment, context)) ? done : null;
}

function agrees(environment: Environment, context: Context): Promise<boolean> {
  return readStore(context, async (store) => agreesWith(environment, store, context));
}
