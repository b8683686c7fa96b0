// Gives each run a new window, while the code of jsdom or happy-dom stays loaded.
import { readGlobal } from '../../../runtime/clean-up/scrub-dom.ts';
import { isRecord } from '../../../runtime/intercept.ts';
import type { Driver } from './driver.ts';

export class DomRenewal {
  /** The classes that all windows share, such as `CSSStyleDeclaration`. */
  readonly sharedClasses: unknown[] = [];
  /** The globals of Node that the environment has replaced. */
  readonly #replaced = new Map<string, PropertyDescriptor>();

  /** Runs the first set-up of the environment, and notes what that does to the globals. */
  async watchSetUp<T>(setUp: () => Promise<T>): Promise<T> {
    const before = Object.getOwnPropertyDescriptors(globalThis);
    const result = await setUp();
    for (const [key, now] of Object.entries(Object.getOwnPropertyDescriptors(globalThis))) {
      const then = before[key];
      // Vitest keeps its own state under such keys.
      if (key.startsWith('_') || (then && then.get === now.get && Object.is(then.value, now.value))) continue;
      if (then) this.#replaced.set(key, then);
      const value = readGlobal(key);
      // The prototypes of a window's own classes end in the `Object` of that window.
      if (isRecord(value) && value['prototype'] instanceof Object) this.sharedClasses.push(value);
    }
    return result;
  }

  async renew(driver: Driver): Promise<void> {
    await driver.tearDownEnvironment();
    for (const [key, descriptor] of this.#replaced) Object.defineProperty(globalThis, key, descriptor);
    await driver.setUpEnvironment();
  }
}
