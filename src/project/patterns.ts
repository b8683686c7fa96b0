// Reads a list of glob patterns from the settings. One that begins with `!` takes files away from the others.

/** `!(a|b)` is no exclusion. It is a pattern that matches any other name. */
export function isExclusion(pattern: string): boolean {
  return pattern.startsWith('!') && !pattern.startsWith('!(');
}

/** The patterns of a list by their kind. Those of `exclude` have lost their `!`. */
export function splitPatterns(patterns: readonly string[]): { include: string[]; exclude: string[] } {
  return {
    include: patterns.filter((pattern) => !isExclusion(pattern)),
    exclude: patterns.filter(isExclusion).map((pattern) => pattern.slice(1)),
  };
}

/** The patterns, with one more for each that matches all that lies in a folder of that name. */
export function withContents(patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => [pattern, `${pattern}/**`]);
}
