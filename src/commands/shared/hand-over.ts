// Decides whether the daemon or this process does a command's work, and sends the request.
import { ownEnvironment } from '../../daemon/environment.ts';
import { Client } from '../../daemon/socket/client.ts';
import { DAEMON_FAULTS } from '../../daemon/socket/methods.ts';
import type { Context } from '../../experiment/context.ts';
import { orRefusal, Refusal } from '../../model/refusal.ts';
import type { Warning } from '../../model/warning.ts';
import type { CommonOptions } from './context.ts';
import type { AnswerOf, DaemonMethods, ParamsOf } from './daemon-methods.ts';

type Warned = { warnings: Warning[] };

export function noDaemon(): Refusal {
  return new Refusal(
    'no-daemon',
    'No daemon runs for this project.',
    'Run `redproof start`, or use `redproof run`.',
  );
}

/** Sends a request that only the daemon can answer. Throws a `Refusal` if no daemon runs. */
export async function askDaemon<Name extends 'idle' | 'wait' | 'changes'>(
  request: Name,
  options: ParamsOf<Name> & CommonOptions,
  context: Context,
): Promise<DaemonMethods[Name]['answer']> {
  const client = await Client.connect<DaemonMethods>(context.root, context.signal);
  if (!client) throw noDaemon();
  return client.ask(request, paramsOf(options, context), context).finally(() => client.close());
}

/**
 * Lets the daemon answer a query if one runs, because it knows what is under way and the results
 * belong to its environment. Otherwise calls `here`.
 */
export function queryDaemonOrHere<Name extends 'summary' | 'status' | 'why' | 'defects'>(
  request: Name,
  options: ParamsOf<Name>,
  context: Context,
  here: () => Promise<AnswerOf<Name>>,
): Promise<AnswerOf<Name>> {
  return orHere(
    context,
    here,
    (client) => client.ask(request, paramsOf(options, context), context) as Promise<AnswerOf<Name> | null>,
  );
}

/**
 * Lets the daemon do the work if its environment agrees with this process's. Otherwise the daemon
 * pauses while `here` does the work.
 */
export function runInDaemonOrHere<Name extends 'run' | 'prove' | 'mutate'>(
  request: Name,
  options: Omit<ParamsOf<Name>, 'environment'> & CommonOptions,
  context: Context,
  here: () => Promise<AnswerOf<Name>>,
): Promise<AnswerOf<Name>> {
  const params = { ...paramsOf(options, context), environment: ownEnvironment() };
  return orHere(
    context,
    here,
    (client) => client.ask(request, params as ParamsOf<Name>, context) as Promise<AnswerOf<Name> | null>,
  );
}

/** Does work that runs tests in this process. A daemon pauses meanwhile, so that no test file runs beside itself. */
export function whileDaemonPauses<Answer extends Warned>(
  context: Context,
  here: () => Promise<Answer>,
): Promise<Answer> {
  return orHere(context, here, (client) => client.ask('pause', paramsOf({}, context), context));
}

async function orHere<Answer extends Warned>(
  { root, signal }: Context,
  here: () => Promise<Answer>,
  ask: (client: Client<DaemonMethods>) => Promise<Answer | null>,
): Promise<Answer> {
  const client = await orRefusal(Client.connect<DaemonMethods>(root, signal));
  if (!client) return here();
  try {
    const answer = client instanceof Refusal ? client : await orRefusal(ask(client));
    signal.throwIfAborted();
    if (!(answer instanceof Refusal)) return answer ?? (await here());
    if (!DAEMON_FAULTS.has(answer.code) && answer.code !== 'unsafe-socket-folder') throw answer;
    const own = await here();
    return {
      ...own,
      warnings: [...own.warnings, { kind: 'daemon', reason: answer.message, next: answer.next }],
    };
  } finally {
    if (client instanceof Client) client.close();
  }
}

/** The options in a form that can be sent: without functions and signals, and with the folders resolved. */
function paramsOf<Options extends CommonOptions>(options: Options, { cwd, stateDir }: Context): Options {
  return { ...options, signal: undefined, onProgress: undefined, cwd, stateDir };
}
