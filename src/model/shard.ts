import { crc32 } from 'node:zlib';

/** One of `count` parts of the work, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/**
 * The key alone decides the shard, so that every machine splits the work alike whatever its state and its
 * paths.
 */
export function inShard(key: string, shard: Shard | undefined): boolean {
  return !shard || (crc32(key) % shard.count) + 1 === shard.index;
}
