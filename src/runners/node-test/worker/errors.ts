import type { ErrorFacts, Phase } from '../../../model/facts.ts';
import { ASSERTION_FILES } from '../../../runtime/assertion-libraries.ts';
import { describeError, describeThrown, madeUp } from '../../../runtime/errors.ts';
import { isRecord } from '../../../runtime/intercept.ts';
import type { Failure } from './internals.ts';

const THROWN = /^(?:testCodeFailure|uncaughtException|unhandledRejection|hookFailed)$/;

export function failureType(failure: unknown): string {
  return (isRecord(failure) && (failure as Failure).failureType) || '';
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

export function messageOf(failure: unknown): string {
  return describeThrown(failure, ASSERTION_FILES).message;
}
