import type { ErrorFacts, Phase } from '../../../model/facts.ts';
import { describeThrown, inspectedValues, withoutWrapper } from '../../../runtime/errors.ts';
import { isRecord } from '../../../runtime/intercept.ts';
import { RUNNER_FILES } from './protocol.ts';

/** The thrown value in an entry of one of Jest's lists of errors. */
export function thrownIn(entry: unknown): unknown {
  return Array.isArray(entry) ? entry[0] : entry;
}

export function describeError(given: unknown, phase: Phase): ErrorFacts {
  const thrown = withoutWrapper(given);
  const facts = { ...describeThrown(thrown, RUNNER_FILES), phase };
  if (!isRecord(thrown)) return facts;
  if (facts.names.includes('JestAssertionError'))
    return { ...facts, kind: 'matcher', ...valuesOf(thrown['matcherResult']) };
  return facts.kind === 'assert' ? { ...facts, ...valuesOf(thrown) } : facts;
}

/** An error that Jest added when the test ended: a snapshot's, or that of an assertion count. */
export function describeDeferred(entry: unknown): ErrorFacts {
  const facts = describeError(thrownIn(entry), 'body');
  if (!isRecord(entry) || facts.frames.length === 0 || Array.isArray(entry))
    return { ...facts, kind: 'unknown' };
  const result = entry['matcherResult'];
  // A snapshot that was never written has nothing expected, and would pass in a plain run.
  const unwritten = isRecord(result) && 'actual' in result && result['expected'] === undefined;
  return { ...facts, kind: unwritten ? 'unknown' : 'matcher' };
}

function valuesOf(result: unknown): Pick<ErrorFacts, 'expected' | 'actual'> {
  if (!isRecord(result) || !('expected' in result && 'actual' in result)) return {};
  return inspectedValues(result['expected'], result['actual']);
}
