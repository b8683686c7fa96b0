import { ownEnvironment } from '../daemon/agreement.ts';
import { Client } from '../daemon/client.ts';
import type { Context } from '../experiment/context.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import type { Warning } from '../model/warning.ts';
import type { CommonOptions } from './context.ts';

type Warned = { warnings: Warning[] };

export function noDaemon(): Refusal {
  return new Refusal(
    'no-daemon',
    'No daemon runs for this project.',
    'Run `redproof start`, or use `redproof run`.',
  );
}

/** Asks the daemon, which alone can answer. Throws a `Refusal` if there is none. */
export async function askDaemon<Answer>(
  request: string,
  options: CommonOptions,
  context: Context,
): Promise<Answer> {
  const client = await Client.connect(context.root, context.signal);
  if (!client) throw noDaemon();
  return client.ask<Answer>(request, paramsOf(options, context), context).finally(() => client.close());
}

/** A query is the daemon's to answer, if there is one: it says what is under way, and its environment counts. */
export function viaDaemon<Answer extends Warned>(
  request: string,
  options: CommonOptions,
  context: Context,
  here: () => Promise<Answer>,
): Promise<Answer> {
  return orHere(context, here, (client) =>
    client.ask<Answer | null>(request, paramsOf(options, context), context),
  );
}

/** Work is the daemon's to do if their environments agree. Otherwise it stands back while the work is done here. */
export function handedOver<Answer extends Warned>(
  request: string,
  options: CommonOptions,
  context: Context,
  here: () => Promise<Answer>,
): Promise<Answer> {
  const params = { ...paramsOf(options, context), environment: ownEnvironment() };
  return orHere(context, here, (client) => client.ask<Answer | null>(request, params, context));
}

/** For work that always runs here. The daemon, if there is one, stands back meanwhile. */
export function besideDaemon<Answer extends Warned>(
  context: Context,
  here: () => Promise<Answer>,
): Promise<Answer> {
  return orHere(context, here, (client) =>
    client.ask<null>('pause', { stateDir: context.stateDir }, context),
  );
}

async function orHere<Answer extends Warned>(
  { root, signal }: Context,
  here: () => Promise<Answer>,
  ask: (client: Client) => Promise<Answer | null>,
): Promise<Answer> {
  const client = await orRefusal(Client.connect(root, signal));
  if (!client) return here();
  try {
    const answer = client instanceof Refusal ? client : await orRefusal(ask(client));
    signal.throwIfAborted();
    if (!(answer instanceof Refusal)) return answer ?? (await here());
    if (!/^(?:daemon-|unsafe-socket)/.test(answer.code)) throw answer;
    const own = await here();
    return {
      ...own,
      warnings: [...own.warnings, { kind: 'daemon', reason: answer.message, next: answer.next }],
    };
  } finally {
    if (client instanceof Client) client.close();
  }
}

function paramsOf(
  { signal: _signal, onProgress: _onProgress, ...options }: CommonOptions,
  { cwd, stateDir }: Context,
): object {
  return { ...options, cwd, stateDir };
}
