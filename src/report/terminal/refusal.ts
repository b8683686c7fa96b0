import type { Style } from './style.ts';
import { safeLines } from '../words.ts';

export function refusalText({ reason, next }: { reason: string; next: string }, style: Style): string {
  const [first = '', ...rest] = safeLines(reason);
  return [`${style.bad('redproof:')} ${first}`, ...rest, ...safeLines(next)].join('\n');
}
