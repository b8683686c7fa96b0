import type { InputGroup } from '../../store/input-pool.ts';
import type { StoredRecord } from '../../store/store.ts';
import type { Check, Checker } from './checker.ts';

const verdicts = new WeakMap<Checker, Map<InputGroup, boolean>>();

/** Checks a record from the store. A group of inputs that many records share is checked once. */
export function checkStored(checker: Checker, { groups, doubt }: StoredRecord): Check {
  const holds = verdicts.get(checker) ?? new Map<InputGroup, boolean>();
  verdicts.set(checker, holds);
  const suspects = groups.filter((group) => {
    if (!holds.has(group)) holds.set(group, checker.check({ inputs: [...group] }).freshness === 'current');
    return !holds.get(group);
  });
  return checker.check({ inputs: suspects.flat(), doubt });
}

/**
 * Whether another run could make a result current: its inputs changed, and nothing else is wrong
 * with its record.
 */
export function inputsChanged({ freshness, doubt }: Check): boolean {
  return freshness === 'stale' || doubt?.code === 'changed-while-running';
}
