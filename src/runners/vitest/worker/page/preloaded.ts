// Knows which modules a page had loaded before the project's tests. Those are Vitest's own, and stay between runs.

export const preloaded = new Set<string>();

export function notePreloaded(): void {
  for (const { name } of performance.getEntriesByType('resource')) preloaded.add(name);
}

/** The instance that Vitest itself uses of the first such module whose URL matches. */
export function importPreloaded(pattern: RegExp): Promise<Record<string, unknown>> {
  const url = [...preloaded].find((one) => pattern.test(one));
  if (url === undefined)
    throw new Error(`Vitest's page has loaded no module that matches ${pattern.source}.`);
  return import(url) as Promise<Record<string, unknown>>;
}
