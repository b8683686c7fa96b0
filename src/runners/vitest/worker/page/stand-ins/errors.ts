// Stands in for `runtime/errors.ts`. A page keeps what the executor needs to finish the description.
import { isRecord } from '../../../../../runtime/intercept.ts';
import type { PageError } from '../../page-protocol.ts';
import { preloaded } from '../preloaded.ts';

const TOP_FRAME = /^\s+at .*?(https?:\/\/.*?):\d+:\d+\)?$/m;

/** fast-check reports a failed property in an error of its own. */
export function withoutWrapper(thrown: unknown): unknown {
  if (!isRecord(thrown) || !isRecord(thrown['cause'])) return thrown;
  return /\/fast-check[./]/.test(makerOf(thrown)) ? thrown['cause'] : thrown;
}

export function describeThrown(thrown: unknown): Omit<PageError, 'phase'> {
  if (!isRecord(thrown)) return { kind: 'thrown', names: [], message: String(thrown), frames: [] };
  const { cause } = thrown;
  const maker = makerOf(thrown);
  return {
    kind: 'thrown',
    names: namesOf(thrown),
    code: textIn(thrown, 'code'),
    message: textIn(thrown, 'message') ?? '',
    frames: preloaded.has(maker) ? [{ owner: 'runner', file: maker, line: 1, column: 1 }] : [],
    thrown: {
      stack: textIn(thrown, 'stack'),
      ...('showDiff' in thrown && { showDiff: true }),
      ...(isRecord(cause) && {
        cause: { message: textIn(cause, 'message') ?? '', stack: textIn(cause, 'stack') },
      }),
    },
  };
}

export function comparedValues(expected: string, actual: string): Pick<PageError, 'expected' | 'actual'> {
  return { expected, actual };
}

function textIn(error: Record<string, unknown>, member: string): string | undefined {
  const value = error[member];
  return typeof value === 'string' ? value : undefined;
}

function makerOf(error: Record<string, unknown>): string {
  return TOP_FRAME.exec(textIn(error, 'stack') ?? '')?.[1] ?? '';
}

function namesOf(error: Record<string, unknown>): string[] {
  const above = Object.getPrototypeOf(error) as Record<string, unknown> | null;
  const own = [error['name'], Object.hasOwn(error, 'constructor') && error.constructor?.name];
  return [...new Set([...own.filter((name) => typeof name === 'string'), ...(above ? namesOf(above) : [])])];
}
