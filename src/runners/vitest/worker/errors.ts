import type { ErrorFacts, ErrorKind, Phase } from '../../../model/facts.ts';
import { comparedValues, describeThrown, withoutWrapper } from '../../../runtime/errors.ts';
import { intercept, isRecord } from '../../../runtime/intercept.ts';
import type { Test, Vitest } from './internals.ts';
import { RUNNER_FILES } from './protocol.ts';

type Reported = Record<string, unknown>;

/** Reads the kind of an error from the thrown value itself, since the copy that Vitest reports misleads. */
export class ErrorReader {
  readonly #vitest: Vitest;
  /** Thrown by chai's own `assert` or `expect`, which the code under test may import too. */
  readonly #plainChai = new WeakSet<object>();

  constructor(vitest: Vitest) {
    this.#vitest = vitest;
    intercept(vitest.chai.Assertion.prototype, 'assert', (args, call, assertion) => {
      try {
        return call(args);
      } catch (error) {
        if (isRecord(error) && !vitest.chai.util.flag(assertion, 'vitest-test')) this.#plainChai.add(error);
        throw error;
      }
    });
  }

  /** An error that a test's body threw. `reported` is Vitest's copy, which has the values in print. */
  thrown(given: unknown, reported: Reported, test: Test): ErrorFacts {
    const thrown = withoutWrapper(given);
    const facts = { ...describeThrown(thrown, RUNNER_FILES), ...valuesOf(reported), phase: 'body' as const };
    return { ...facts, kind: this.#kindOf(thrown, facts, test) };
  }

  /** An error that was added to the result without being thrown, which only `expect.soft` does. */
  soft(reported: Reported): ErrorFacts {
    const facts = describeReported(reported, 'body');
    const mismatch =
      (reported['name'] === 'AssertionError' && facts.kind !== 'assert') ||
      reported['constructor'] === 'Function<JestExtendError>' ||
      isSnapshotMismatch(reported, facts);
    return mismatch ? { ...facts, kind: 'matcher' } : facts;
  }

  #kindOf(thrown: unknown, facts: ErrorFacts, { context: { signal } }: Test): ErrorKind {
    if (signal.aborted && thrown === signal.reason) return 'timeout';
    if (thrown instanceof this.#vitest.chai.AssertionError)
      return this.#plainChai.has(thrown) ? 'assert' : 'matcher';
    if (facts.names.includes('JestExtendError')) return 'matcher';
    return isRecord(thrown) && isSnapshotMismatch(thrown, facts) ? 'matcher' : facts.kind;
  }
}

/** An error of which only Vitest's copy is known. */
export function describeReported(reported: unknown, phase: Phase): ErrorFacts {
  return { ...describeThrown(reported, RUNNER_FILES), ...(isRecord(reported) && valuesOf(reported)), phase };
}

/** A snapshot that was never written has no `expected`, and would pass in a plain run. */
function isSnapshotMismatch(error: Reported, { frames }: ErrorFacts): boolean {
  const { name, expected } = error;
  const stored = typeof expected === 'string' && expected !== 'undefined';
  return name === 'Error' && stored && 'actual' in error && frames[0]?.owner === 'runner';
}

function valuesOf({ expected, actual }: Reported): Pick<ErrorFacts, 'expected' | 'actual'> {
  return typeof expected === 'string' && typeof actual === 'string' ? comparedValues(expected, actual) : {};
}
