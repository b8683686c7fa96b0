// A test notices a mutant by failing with it, or by not ending in time.

/** For a mutant's state, or the kind of one test file's result with it. */
export function isNoticed(state: string | undefined): state is 'killed' | 'timeout' {
  return state === 'killed' || state === 'timeout';
}

export function noticedIn(counts: Record<'killed' | 'timeout', number>): number {
  return counts.killed + counts.timeout;
}
