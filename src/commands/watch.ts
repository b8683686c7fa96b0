import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../daemon/socket/client.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import type { DaemonMethods } from './shared/daemon-methods.ts';
import { noDaemon } from './shared/hand-over.ts';
import type { SummaryAnswer } from './status.ts';

/**
 * After each summary, pause for this many times as long as it took, because a summary scans the
 * whole project.
 */
const REST_FACTOR = 4;
const LEAST_REST_MS = 100;

export interface WatchOptions extends CommonOptions {
  /** Asked before each summary: whether it is to list every test. */
  listsTests?: () => boolean;
}

/** Gives the daemon's summary now, and again whenever it may have changed, until the signal aborts. */
export async function* watch(options: WatchOptions = {}): AsyncGenerator<SummaryAnswer, never> {
  const { root, workspace, signal } = contextOf(options);
  const [asker, listener] = await Promise.all([
    Client.connect<DaemonMethods>(root, signal),
    Client.connect<DaemonMethods>(root, signal),
  ]);
  try {
    if (!asker || !listener) throw noDaemon();
    for (;;) {
      const changed = listener.ask('next', {}, { signal });
      changed.catch(() => undefined);
      const began = performance.now();
      const tests = options.listsTests?.();
      // The answer is null only for a request that names another state folder, and this one names none.
      const answer = (await asker.ask('summary', { workspace, tests }, { signal })) as SummaryAnswer;
      const rest = Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - began));
      yield answer;
      await Promise.all([
        changed,
        sleep(answer.daemon?.activity === 'idle' && answer.notCurrent.length > 0 ? 2_000 : rest),
      ]);
    }
  } finally {
    asker?.close();
    listener?.close();
  }
}
