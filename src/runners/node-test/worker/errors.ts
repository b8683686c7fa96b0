import type { ErrorFacts, ErrorKind, Phase } from '../../../model/facts.ts';
import { describeThrown, inspectedValues, withoutWrapper } from '../../../runtime/errors.ts';
import { isRecord } from '../../../runtime/intercept.ts';
import type { Failure } from './internals.ts';
import { RUNNER_FILES } from './protocol.ts';

const THROWN = /^(?:testCodeFailure|uncaughtException|unhandledRejection|hookFailed)$/;

export function failureType(failure: unknown): string {
  return (isRecord(failure) && (failure as Failure).failureType) || '';
}

/** Any value that the project's code threw. */
export function describeError(given: unknown, phase: Phase): ErrorFacts {
  const thrown = withoutWrapper(given);
  const facts = describeThrown(thrown, RUNNER_FILES);
  if (!isRecord(thrown)) return { ...facts, phase };
  const kind = 'matcherResult' in thrown ? 'matcher' : facts.kind;
  return {
    ...facts,
    ...(kind === 'assert' && inspectedValues(thrown['expected'], thrown['actual'])),
    kind,
    phase,
  };
}

/** What node:test failed a task with. It wraps what was thrown, and makes up the rest. */
export function describeFailure(failure: unknown, phase: Phase): ErrorFacts {
  const type = failureType(failure);
  if (!THROWN.test(type))
    return madeUp(type === 'testTimeoutFailure' ? 'timeout' : 'unknown', phase, messageOf(failure));
  const error = describeError((failure as Failure).cause, type === 'hookFailed' ? 'hook' : phase);
  // A library such as tspl checks its count of assertions in a hook of its own.
  const { kind, frames } = error;
  const isCount = kind === 'assert' && frames.length > 0 && frames.every(({ owner }) => owner === 'runner');
  return isCount && type === 'hookFailed' ? { ...error, kind: 'matcher', phase } : error;
}

export function madeUp(kind: ErrorKind, phase: Phase, message: string): ErrorFacts {
  return { kind, phase, names: [], message, frames: [] };
}

export function messageOf(failure: unknown): string {
  return describeThrown(failure, RUNNER_FILES).message;
}
