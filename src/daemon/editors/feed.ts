// Sends one client a view again and again: each time only what has changed, and only after something happened.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Notifier } from '../../model/notifier.ts';
import { refusalOf } from '../../model/refusal.ts';
import { digestOf } from '../../project/digests.ts';
import type { View, ViewUpdate } from './view.ts';

/** After making a view, wait this many times as long as that took, because it scans the whole project. */
const REST_FACTOR = 2;

export interface FeedParts<Entry> {
  /** Notifies whenever the view may have changed. */
  changed: Notifier;
  /** Resolves when it is a good moment to make the view. */
  ready?(signal: AbortSignal): Promise<void>;
  make(signal: AbortSignal): Promise<View<Entry>>;
}

/** Ends when the signal aborts. A view that cannot be made is sent as an empty one, with the reason. */
export async function* feedOf<Entry>(
  parts: FeedParts<Entry>,
  signal: AbortSignal,
): AsyncGenerator<ViewUpdate<Entry>, never> {
  let [sent, sentStatus] = [new Map<string, string>(), ''];
  for (;;) {
    await parts.ready?.(signal);
    signal.throwIfAborted();
    const [changed, began] = [parts.changed.next(signal), performance.now()];
    const { files, status } = await parts.make(signal).catch(emptyView<Entry>);
    const digests = new Map([...files].map(([file, entry]) => [file, digestOf(JSON.stringify(entry))]));
    const rested = sleep(REST_FACTOR * (performance.now() - began));
    const differing = [...new Set([...sent.keys(), ...digests.keys()])].filter(
      (file) => sent.get(file) !== digests.get(file),
    );
    if (differing.length > 0 || JSON.stringify(status) !== sentStatus)
      yield { files: differing.map((file) => [file, files.get(file) ?? null]), status };
    [sent, sentStatus] = [digests, JSON.stringify(status)];
    await Promise.all([changed, rested]);
  }
}

function emptyView<Entry>(error: unknown): View<Entry> {
  const { message, next } = refusalOf(error);
  return { files: new Map(), status: { problems: [{ reason: message, next, blocks: true }] } };
}
