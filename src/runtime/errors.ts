// Describes a thrown value in the terms that all runners share.
import { inspect, stripVTControlCharacters } from 'node:util';
import type { ErrorFacts, ErrorKind, Frame, Phase } from '../model/facts.ts';
import { ASSERTION_FILES, isLibraryAssertion, packageOf, placeOf } from './assertion-libraries.ts';
import { isRecord } from './intercept.ts';
import { framesOf } from './stack.ts';

const MAX_TEXT = 2_000;
const INSPECTION = {
  depth: 6,
  customInspect: false,
  sorted: true,
  maxArrayLength: 10_000,
  maxStringLength: 1_000_000,
};
const DOM_MATCHERS = /[\\/]@testing-library[\\/]jest-dom[\\/]/;

/** The causes that say by themselves that a property or a polled matcher has failed. */
const failedChecks = new WeakSet<object>();

/** fast-check reports a failed property in an error of its own, as the `expect.poll` of Vitest 3 does a failed matcher. */
export function withoutWrapper(thrown: unknown): unknown {
  if (!isRecord(thrown) || !isRecord(thrown['cause'])) return thrown;
  const { cause } = thrown;
  const [maker, causeMaker = ''] = [thrown, cause].map(makerOf);
  const isFalseProperty = maker === 'fast-check' && causeMaker === maker && cause['name'] === 'Error';
  const isPolledMatcher = maker === 'vitest' && 'actual' in cause && /^@?vitest(?:\/|$)/.test(causeMaker);
  if (isFalseProperty || isPolledMatcher) failedChecks.add(cause);
  return maker === 'fast-check' || isPolledMatcher ? cause : thrown;
}

function makerOf({ stack, message }: Record<string, unknown>): string | undefined {
  return packageOf(placeOf(stack, typeof message === 'string' ? message : ''));
}

/** What can be said of a thrown value without knowing the runner. */
export function describeThrown(thrown: unknown, runnerFiles: RegExp): Omit<ErrorFacts, 'phase'> {
  if (!isRecord(thrown)) return { kind: 'thrown', names: [], message: shorten(String(thrown)), frames: [] };
  const message = typeof thrown['message'] === 'string' ? thrown['message'] : '';
  const names = namesOf(thrown);
  const frames = framesOf(thrown['stack'], message, runnerFiles);
  const code = typeof thrown['code'] === 'string' ? thrown['code'] : undefined;
  const [name = ''] = names;
  return {
    kind: kindOf(thrown, names, frames),
    names,
    code,
    message: shorten(message),
    frames,
    madeIn: makerOf(thrown),
    ...((failedChecks.has(thrown) || isLibraryAssertion(thrown['stack'], message, name)) && {
      byLibrary: true,
    }),
  };
}

/** Any value that the project's code threw under a runner that adds nothing to it. */
export function describeError(given: unknown, phase: Phase, runnerFiles = ASSERTION_FILES): ErrorFacts {
  const thrown = withoutWrapper(given);
  const facts = describeThrown(thrown, runnerFiles);
  if (!isRecord(thrown)) return { ...facts, phase };
  const kind = 'matcherResult' in thrown ? 'matcher' : facts.kind;
  return {
    ...facts,
    ...(kind === 'assert' && inspectedValues(thrown['expected'], thrown['actual'])),
    kind,
    phase,
  };
}

/** A failure for which no code threw anything. */
export function madeUp(kind: ErrorKind, phase: Phase, message: string): ErrorFacts {
  return { kind, phase, names: [], message, frames: [] };
}

function kindOf(error: Record<string, unknown>, names: string[], frames: Frame[]): ErrorKind {
  if (error['code'] === 'ERR_ASSERTION' && names.includes('AssertionError')) {
    // A returned `assert.rejects(…)` fails after its caller has left the stack.
    const returned = /^(?:rejects|doesNotReject)$/.test(String(error['operator']));
    return returned && frames.every(({ owner }) => owner === 'runner') ? 'matcher' : 'assert';
  }
  // chai and should may cut their own frames out of the stack, and leave these members.
  const hasMarks = 'showDiff' in error || 'stackStartFunction' in error;
  if (hasMarks && names.includes('AssertionError') && names.includes('Error')) return 'assert';
  if (names.includes('TestingLibraryElementError')) return 'query';
  // The DOM matchers reject the `null` of a query that found nothing with an error class of their own.
  if (names.includes('GenericTypeError') && frames.some(({ file }) => DOM_MATCHERS.test(file)))
    return 'query';
  return 'thrown';
}

function namesOf(error: Record<string, unknown>): string[] {
  const names = new Set<unknown>([error['name']]);
  for (let at: unknown = Object.getPrototypeOf(error); isRecord(at); at = Object.getPrototypeOf(at)) {
    if (Object.hasOwn(at, 'constructor')) names.add(at.constructor?.name);
  }
  return [...names].filter(
    (name): name is string => typeof name === 'string' && name !== '' && name !== 'Object',
  );
}

/** Two values in print, or nothing if they are equal. Long ones keep the place at which they begin to differ. */
export function comparedValues(expected: string, actual: string): Pick<ErrorFacts, 'expected' | 'actual'> {
  if (expected === actual) return {};
  let same = 0;
  while (expected[same] === actual[same]) same++;
  const from = same > MAX_TEXT / 2 ? same - MAX_TEXT / 4 : 0;
  const cut = (text: string): string => shorten(from > 0 ? `…${text.slice(from)}` : text);
  return { expected: cut(expected), actual: cut(actual) };
}

/** The same for two values. Runs none of their own code, which could reach a probe or throw. */
export function inspectedValues(expected: unknown, actual: unknown): ReturnType<typeof comparedValues> {
  const print = (value: unknown): string => inspect(value, INSPECTION);
  return comparedValues(print(expected), print(actual));
}

export function shorten(text: string): string {
  const plain = stripVTControlCharacters(text);
  return plain.length > MAX_TEXT ? `${plain.slice(0, MAX_TEXT - 1)}…` : plain;
}
