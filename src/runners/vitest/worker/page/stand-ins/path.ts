// Stands in for `node:path`. The executor makes the paths of a page's events native.

export function normalize(path: string): string {
  return path;
}
