// What the preload must know of the matchers of Bun's `expect`.
import { basename, dirname, join } from 'node:path';
import type { ErrorFacts } from '../../../model/facts.ts';
import { statusAt } from '../../../runtime/guard/disk.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { builtIn, Bun, type Callable } from './bun.ts';
import type { Watchers } from './effects.ts';

/** Holds Bun's own matchers, and those of `expect.extend`. */
function matchers(): object {
  return Object.getPrototypeOf((builtIn('bun:test')['expect'] as Callable)(0)) as object;
}

/** A matcher throws a plain `Error`, whose innermost frame is a native one with the matcher's name. */
export function isFromMatcher(thrown: unknown, { names }: ErrorFacts): boolean {
  if (names.join() !== 'Error') return false;
  const { stack = '', message } = thrown as Error;
  const [, name] = /^\s+at (.*)$/m.exec(stack.replace(message, '')) ?? [];
  const native = /^(\w+) \((?:unknown|native)\b/.exec(name ?? '')?.[1];
  return native !== undefined && native in matchers() && !(native in Object.prototype);
}

/** Bun reads a test file's snapshots natively, and makes a missing file for them even where it may write none. */
export function watchSnapshots(watchers: Watchers, mayWrite: boolean): void {
  for (const name of ['toMatchSnapshot', 'toThrowErrorMatchingSnapshot']) {
    intercept(matchers(), name, (args, call) => {
      const path = join(dirname(Bun.main), '__snapshots__', `${basename(Bun.main)}.snap`);
      watchers.log()?.read(path);
      if (mayWrite || statusAt(path, true)) return call(args);
      throw new Error('The snapshot has not been written. Run `redproof run --update` to write it.');
    });
  }
}
