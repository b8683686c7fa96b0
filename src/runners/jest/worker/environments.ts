// Tells what a test environment may carry from one run to the next.
import { createRequire } from 'node:module';
import { isRecord } from '../../../runtime/intercept.ts';
import type { Environment } from './internals.ts';

const OWN_ENVIRONMENTS = /[\\/]node_modules[\\/]jest-environment-(?:node|jsdom)[\\/]/;

const loadedModules = createRequire(import.meta.url).cache;
const known = new WeakMap<object, boolean>();

/** Jest's own environments make everything anew for each run. A test file may name another than the config does. */
export function isJestsEnvironment({ constructor }: Environment): boolean {
  const isOwn =
    known.get(constructor) ??
    Object.entries(loadedModules).some(
      ([path, module]) =>
        OWN_ENVIRONMENTS.test(path) && isRecord(module?.exports) && module.exports['default'] === constructor,
    );
  known.set(constructor, isOwn);
  return isOwn;
}

/**
 * The classes that every sandbox of this environment gets from outside, such as jsdom's `CSSStyleDeclaration`.
 * The prototypes of a sandbox's own classes end in the `Object` of that sandbox.
 */
export function sharedClassesOf(global: object): unknown[] {
  return Object.values(Object.getOwnPropertyDescriptors(global))
    .map(({ value }): unknown => value)
    .filter((value) => typeof value === 'function' && value.prototype instanceof Object);
}
