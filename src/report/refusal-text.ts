import type { Style } from './style.ts';
import { inertLines } from './words.ts';

export function refusalText({ reason, next }: { reason: string; next: string }, style: Style): string {
  const [first = '', ...rest] = inertLines(reason);
  return [`${style.bad('redproof:')} ${first}`, ...rest, ...inertLines(next)].join('\n');
}
