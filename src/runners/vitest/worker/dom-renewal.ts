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
      this.#noteClass(readGlobal(key));
    }
    // Vitest makes globals of only some classes. happy-dom keeps its window, which has all, on the document.
    const document = readGlobal('document');
    const held = isRecord(document) ? Reflect.ownKeys(document).map((key) => valueAt(document, key)) : [];
    for (const window of held.filter((value) => isRecord(value) && valueAt(value, 'document') === document))
      for (const key of Reflect.ownKeys(window as object)) this.#noteClass(valueAt(window as object, key));
    // Only an element leads to the class of its `classList`.
    const { body } = (document ?? {}) as { body?: { classList: object } | null };
    if (body) this.#noteClass(Reflect.get(Object.getPrototypeOf(body.classList) as object, 'constructor'));
    return result;
  }

  async renew(driver: Driver): Promise<void> {
    await driver.tearDownEnvironment();
    for (const [key, descriptor] of this.#replaced) Object.defineProperty(globalThis, key, descriptor);
    await driver.setUpEnvironment();
  }

  #noteClass(value: unknown): void {
    // The prototypes of a window's own classes end in the `Object` of that window.
    if (isRecord(value) && value['prototype'] instanceof Object) this.sharedClasses.push(value);
  }
}

/** It calls no getter. */
function valueAt(owner: object, key: PropertyKey): unknown {
  return Reflect.getOwnPropertyDescriptor(owner, key)?.value;
}
