// Starts a daemon: the client's side and the daemon's side. The daemon begins its work only once
// the client has confirmed that it is still there, and until then it ends with their channel.
import { once } from 'node:events';
import { parse } from 'node:path';
import { Refusal, refusalOf } from '../model/refusal.ts';
import { entryPath } from '../process/entry.ts';
import { startOwnProcess } from '../process/own-start.ts';
import type { Daemon, DaemonOptions } from './daemon.ts';
import type { Handler } from './socket/server.ts';

interface Outcome {
  /** The daemon that has the socket: the new one, or one that got there first. */
  pid?: number;
  refusal?: Pick<Refusal, 'code' | 'message' | 'next'>;
}

/** Whether a daemon outlives the process that starts it, or ends with it even if that is killed. */
export type Lifetime = 'outlives-caller' | 'ends-with-caller';

/** The daemon that a client has started or found. */
export interface DaemonInUse {
  pid: number;
  /** False if it was running already. */
  started: boolean;
  /** Given for a daemon that ends with this process. Ends it now, and resolves once it is gone. */
  release?(): Promise<unknown>;
}

/** Starts a daemon with this process's environment. */
export async function launchDaemon(
  options: DaemonOptions,
  lifetime: Lifetime,
  signal: AbortSignal,
): Promise<DaemonInUse> {
  const { root } = options.trusted;
  const child = startOwnProcess(process.execPath, ['--max-semi-space-size=4', entryPath('daemon.js'), root], {
    // Run outside the project, so that the daemon does not keep its folder from being deleted or
    // unmounted.
    cwd: parse(root).root,
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  let isOwned = false;
  try {
    child.send(options);
    const died = once(child, 'exit').then((): Outcome[] => [{}]);
    const [{ pid, refusal }] = (await Promise.race([once(child, 'message', { signal }), died])) as [Outcome];
    if (refusal) throw new Refusal(refusal.code, refusal.message, refusal.next);
    if (pid === undefined)
      throw new Refusal(
        'daemon-lost',
        'The daemon ended as it started.',
        'Check NODE_OPTIONS, and run `redproof doctor`.',
      );
    const started = pid === child.pid;
    if (started) await new Promise((sent) => child.send(lifetime, sent));
    isOwned = started && lifetime === 'ends-with-caller';
    const release = (): Promise<unknown> => {
      child.ref();
      if (child.connected) child.disconnect();
      return died;
    };
    return { pid, started, release: isOwned ? release : undefined };
  } finally {
    if (isOwned) child.channel?.unref();
    else if (child.connected) child.disconnect();
    child.unref();
  }
}

/** Makes this process the daemon that `launchDaemon` asked for. */
export async function becomeDaemon(
  make: (options: DaemonOptions) => { daemon: Daemon; handle: Handler },
): Promise<void> {
  let abandon = (): unknown => process.exit(1);
  process.once('disconnect', () => abandon());
  const [options] = (await once(process, 'message')) as [DaemonOptions];
  try {
    const { daemon, handle } = make(options);
    abandon = () => daemon.stop('the command that started it has ended');
    for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP'])
      process.on(name, () => void daemon.stop(`it got ${name}`));
    process.on('uncaughtException', (error) => daemon.log(`Unexpected: ${error.stack}`));
    const other = await daemon.claim(handle);
    if (other !== undefined) abandon = () => process.exit(0);
    process.once('message', (lifetime: Lifetime) => {
      if (lifetime === 'outlives-caller') abandon = () => undefined;
      daemon.begin();
    });
    process.send?.({ pid: other ?? process.pid } satisfies Outcome);
  } catch (error) {
    const { code, message, next } = refusalOf(error);
    process.send?.({ refusal: { code, message, next } } satisfies Outcome);
  }
}
