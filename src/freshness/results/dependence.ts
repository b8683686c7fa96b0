import { posix } from 'node:path';
import type { Input, TestPatterns } from '../../model/record.ts';
import { matching } from '../../project/matching.ts';
import { isUnder } from '../../project/paths.ts';
import type { Settings } from '../../project/settings.ts';
import type { InputGroup } from '../../store/input-pool.ts';
import type { StoredRecord } from '../../store/store.ts';
import type { Checker } from '../check/checker.ts';
import { stemOf } from '../check/disk.ts';
import { declaredFor } from '../check/measure.ts';
import { matcherOf } from './patterns.ts';

/**
 * Returns a function that lists a record's inputs which depend on the files at or under a
 * root-relative path.
 */
export function dependenceOn(
  path: string,
  checker: Checker,
  settings: Settings,
): (record: StoredRecord) => Input[] {
  const isTrimmed = matching(settings.nonInputs)(path);
  const hasChanged = (input: Input): boolean => checker.check({ inputs: [input] }).freshness !== 'current';

  const concerns = (input: Input): boolean => {
    const { kind, key } = input;
    switch (kind) {
      case 'module':
      case 'file':
      case 'manifest':
      case 'entry':
      case 'size':
      case 'status':
        return isUnder(path, key);
      case 'tree':
        return (
          (isUnder(path, key) || isUnder(key, path)) && !(isTrimmed && input.widened === 'unrecorded-process')
        );
      case 'declared':
        return (
          declaredFor(key, checker.disk, settings).some((file) => isUnder(path, file)) || hasChanged(input)
        );
      // These inputs hold only the names of files, so a file matters to them only when it appears
      // or disappears.
      case 'folder':
      case 'names':
        return isUnder(path, key) || (isUnder(key, path) && hasChanged(input));
      case 'collected':
        return matcherOf(checker.disk.root, JSON.parse(key) as TestPatterns)(path) && hasChanged(input);
      case 'import':
        return (
          (isUnder(path, key) || path.startsWith(`${key}.`) || posix.dirname(path) === key) &&
          hasChanged(input)
        );
      case 'namesakes':
        return (
          [stemOf(path), posix.basename(posix.dirname(path))].includes(posix.basename(key)) &&
          hasChanged(input)
        );
      default:
        return false;
    }
  };

  const byGroup = new Map<InputGroup, Input[]>();
  return ({ groups }) =>
    groups.flatMap((group) => {
      const found = byGroup.get(group) ?? group.filter(concerns);
      byGroup.set(group, found);
      return found;
    });
}
