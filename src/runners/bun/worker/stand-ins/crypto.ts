// Replaces `node:crypto` in Bun's preload. Loading that module takes a quarter as long as a plain run of a small test file.
import { Bun } from '../bun.ts';

export function hash(algorithm: string, data: string | Uint8Array): string {
  return Bun.CryptoHasher.hash(algorithm, data, 'hex');
}
