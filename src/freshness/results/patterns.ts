import { join, posix, sep } from 'node:path';
import picomatch from 'picomatch';
import type { Pattern, TestPatterns } from '../../model/record.ts';
import { escapeRegex } from '../../model/regex.ts';
import { covering } from '../../project/matching.ts';
import { isUnder } from '../../project/paths.ts';

/** Whether a runner project with these patterns would collect a root-relative file. */
export function matcherOf(
  root: string,
  { folder, include, exclude, filters }: TestPatterns,
): (file: string) => boolean {
  const compile = (pattern: Pattern): ((file: string) => boolean) => {
    if ('glob' in pattern) {
      const matches = exclude.includes(pattern)
        ? covering([pattern.glob])
        : picomatch(pattern.glob, { dot: true });
      return (file) => matches(posix.relative(`/${folder}`, `/${file}`));
    }
    const escaped = escapeRegex(root.replaceAll(sep, '/'));
    const regex = new RegExp(pattern.regex.replaceAll('<root>', () => escaped));
    return (file) => regex.test(join(root, file).replaceAll(sep, '/'));
  };
  const [included, excluded] = [include.map(compile), exclude.map(compile)];
  return (file) =>
    isUnder(folder, file) &&
    included.some((matches) => matches(file)) &&
    !excluded.some((matches) => matches(file)) &&
    (filters.length === 0 || filters.some((filter) => file.toLowerCase().includes(filter.toLowerCase())));
}
