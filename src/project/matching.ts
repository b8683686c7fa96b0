// Matches root-relative paths against a list of glob patterns.
import picomatch from 'picomatch';
import { splitPatterns, withContents } from './patterns.ts';

/** Matches each path that one of the patterns names, and all that lies below it. It knows no exclusions. */
export function covering(patterns: readonly string[]): (file: string) => boolean {
  return picomatch(withContents(patterns), { dot: true });
}

/** Matches the paths that a list covers, without those that its exclusions cover. */
export function matching(patterns: readonly string[]): (file: string) => boolean {
  const { include, exclude } = splitPatterns(patterns);
  const [isIncluded, isExcluded] = [covering(include), covering(exclude)];
  return (file) => isIncluded(file) && !isExcluded(file);
}
