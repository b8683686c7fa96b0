import type { Workspace } from '../model/workspace.ts';
import type { Slots } from './slots.ts';

/**
 * Has up to `most` hands share one queue of work, each in a slot. All but the first wait behind
 * every other queue's first, so they start only on a core that would be idle.
 */
export async function shareWork(
  slots: Slots,
  workspace: Workspace,
  most: number,
  hand: () => Promise<void>,
): Promise<void> {
  const hands = Array.from({ length: Math.max(1, Math.min(slots.jobs, most)) }, async (_, index) => {
    if (index > 0) await new Promise((resolve) => setImmediate(resolve));
    await slots.take(workspace, hand);
  });
  await allEnded(hands);
}

/** Like `Promise.all`, but it rejects only once all have ended, so that nothing goes on behind the caller's back. */
export async function allEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
