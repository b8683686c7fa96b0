// The parts of Vitest's API that stay loaded between runs, and to which a test can add.
import type { RunnerApi } from '../../../runtime/clean-up/scrub.ts';
import { intercept, isRecord } from '../../../runtime/intercept.ts';
import type { Vitest } from './internals.ts';

const MATCHERS = Symbol.for('$$jest-matchers-object');
const ASYMMETRIC_MATCHERS = Symbol.for('asymmetric-matchers-object');

/** The functions of `vi` whose effects end with the file, or with the worker's calls after it. */
const STATELESS_IN_VI =
  /^(?:(?:advance|run)\w+|\w+AllMocks|clearAllTimers|defineHelper|do(?:Mock|Unmock)|dynamicImportSettled|fn|get\w+|hoisted|import(?:Actual|Mock)|is\w+|mock|mockObject|mocked|resetConfig|resetModules|setSystemTime|spyOn|stub(?:Env|Global)|unmock|unstubAll\w+|use(?:Fake|Real)Timers|wait(?:For|Until))$/;
/** The functions of `expect` that only check, or that add to objects which the scrub puts back. */
const STATELESS_IN_EXPECT =
  /^(?:\w+(?:Containing|Matching)|addEqualityTesters|any|anything|assert|assertions|closeTo|element|extend|fail|getState|hasAssertions|poll|soft|to[A-Z]\w+|unreachable)$/;

export function sharedApi({ api }: Vitest, domClasses: unknown[]): RunnerApi {
  const { matchers, customEqualityTesters } = Reflect.get(globalThis, MATCHERS) as Record<string, unknown>;
  return {
    objects: [
      api,
      matchers,
      customEqualityTesters,
      Reflect.get(globalThis, ASYMMETRIC_MATCHERS),
      ...domClasses,
    ],
    stateless: [
      [api['vi'], (name) => STATELESS_IN_VI.test(name)],
      [api['expect'], (name) => STATELESS_IN_EXPECT.test(name)],
    ],
  };
}

/**
 * Chai keeps the argument of every `expect.extend` for good, and with it the packages and the window of that
 * run. So it is given a copy, which is emptied once it has been read.
 */
export function releaseMatchers({ chai }: Vitest): void {
  intercept(chai.expect, 'extend', ([expect, matchers], call) => {
    const copy = isRecord(matchers) ? { ...matchers } : undefined;
    const result = call([expect, copy ?? matchers]);
    for (const name in copy) delete copy[name];
    return result;
  });
}

/** Undoes the fake timers, spies and stubs that a run made through `vi`. */
export function undoMocks(vi: Vitest['vi']): void {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
}
