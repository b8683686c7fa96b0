import { Refusal } from '../../model/refusal.ts';
import type { Shard } from '../../model/shard.ts';
import { digestOf } from '../../project/digests.ts';
import { findCommit } from '../../project/git/repository.ts';

export interface ShardOptions {
  /** Do only part K of N, written `K/N`. Every machine splits the work alike. */
  shard?: string;
}

/** Says which shard an answer covers. Null if the answer covers all of the work. */
export type ShardMark =
  | (Shard & { /** Equal for the shards of one piece of work at one commit. */ work: string })
  | null;

/** Throws a `Refusal` with the code `usage`. */
export function shardOf({ shard }: ShardOptions): Shard | undefined {
  if (shard === undefined) return undefined;
  const [, index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(shard)?.map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new Refusal('usage', 'The option `shard` is not K/N with K from 1 to N.', 'Give one such as 2/4.');
}

/**
 * Builds the mark by which `merge` recognises shards of the same work. `keys` name all of the work,
 * not only this shard's.
 */
export async function markOf(
  shard: Shard | undefined,
  root: string,
  keys: readonly string[],
): Promise<ShardMark> {
  if (!shard) return null;
  const head = await findCommit({ root, top: root }, 'HEAD').catch(() => undefined);
  return { ...shard, work: digestOf(JSON.stringify([head, keys.toSorted()])) };
}
