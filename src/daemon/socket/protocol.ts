// The protocol: JSON lines. A client greets, each side proves that it knows the key, and requests follow.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Progress } from '../../model/progress.ts';
import type { Refusal } from '../../model/refusal.ts';

export const PROTOCOL = 1;
export const MAX_REQUEST_BYTES = 1024 * 1024;
export const MAX_ANSWER_BYTES = 256 * 1024 * 1024;
export const MAX_UNANSWERED = 16;

/** Every member that a line of either side may have. */
export interface Line {
  nonce?: string;
  proof?: string;
  /** The protocol and the build of the sender. */
  version?: string;
  request?: string;
  params?: unknown;
  progress?: Progress;
  answer?: unknown;
  refusal?: Pick<Refusal, 'code' | 'message' | 'next'>;
}

export function newSecret(): string {
  return randomBytes(24).toString('hex');
}

/** The side is part of it, so that no proof can be played back to its sender. */
export function proofOf(key: string, side: 'client' | 'daemon', nonce: unknown): string {
  return createHmac('sha256', key)
    .update(`${side} ${String(nonce)}`)
    .digest('hex');
}

export function proves(given: unknown, expected: string): boolean {
  const bytes = Buffer.from(String(given));
  return bytes.length === expected.length && timingSafeEqual(bytes, Buffer.from(expected));
}

export function send(socket: Socket, line: Line): void {
  if (socket.writable) socket.write(`${JSON.stringify(line)}\n`);
}

/** Hands on each line, until one is too long or is no JSON object. */
export function readLines(
  socket: Socket,
  mostBytes: number,
  onLine: (line: Line) => void,
  onBad: (cause: string) => void,
): void {
  let parts: Buffer[] = [];
  let size = 0;
  const fail = (cause: string): void => {
    socket.off('data', take);
    onBad(cause);
  };
  const take = (chunk: Buffer): void => {
    for (let start = 0; start < chunk.length && !socket.destroyed;) {
      const feed = chunk.indexOf(10, start);
      const end = feed === -1 ? chunk.length : feed;
      size += end - start;
      if (size > mostBytes) return fail(`A line is longer than the limit of ${mostBytes} bytes.`);
      parts.push(chunk.subarray(start, end));
      if (feed === -1) return;
      const line = parsed(Buffer.concat(parts).toString());
      [parts, size, start] = [[], 0, feed + 1];
      if (!line) return fail('A line is not a JSON object.');
      onLine(line);
    }
  };
  socket.on('data', take);
}

function parsed(text: string): Line | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
