// Notices when a test calls a function that may keep state where no walk over objects can see it.
import { EventEmitter } from 'node:events';
import { isRecord } from '../intercept.ts';
import { isClass, type SharedObjects } from './shared-objects.ts';
import { isStatelessCall, type IsStateless } from './stateless.ts';

// Taken before any test can replace them.
const { apply, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
const { getOwnPropertyNames } = Object;

/** The methods of these prototypes act on whichever object inherits them. */
const COMMON_PROTOTYPES = new Set<unknown>(
  [Object, Function, Array, Map, Set, Error, EventEmitter, EventTarget, Event].map(
    ({ prototype }): unknown => prototype,
  ),
);

export class HiddenState {
  readonly #objects: SharedObjects;
  readonly #called: (name: string) => void;
  readonly #seen = new WeakSet<object>();

  /** `called` hears of each call of a function that is not known to be stateless, whoever makes it. */
  constructor(objects: SharedObjects, called: (name: string) => void) {
    this.#objects = objects;
    this.#called = called;
  }

  /** Watches the functions of a module or an API object, and those of the classes and objects in it. */
  watchMembers(owner: unknown, isStateless: IsStateless): void {
    if (!isRecord(owner) || this.#seen.has(owner)) return;
    this.#seen.add(owner);
    for (const key of getOwnPropertyNames(owner)) {
      if (key !== 'prototype' && key !== 'constructor') this.watchMember(owner, key, isStateless);
    }
    if (typeof owner !== 'function') this.#watchPrototype(getPrototypeOf(owner), isStateless);
    else this.#watchPrototype(getOwnPropertyDescriptor(owner, 'prototype')?.value, isStateless);
  }

  watchMember(owner: object, key: string, isStateless: IsStateless): void {
    const descriptor = getOwnPropertyDescriptor(owner, key);
    const value: unknown = descriptor?.value;
    if (!isRecord(value)) return;
    if (typeof value === 'function' && !isClass(value)) {
      if (!isStateless(key))
        this.#objects.redefine(owner, key, { ...descriptor, value: this.#noticing(value, key) });
    } else if (typeof value === 'function' || (!key.startsWith('_') && isInstance(value))) {
      this.watchMembers(value, isStateless);
    }
  }

  #watchPrototype(prototype: unknown, isStateless: IsStateless): void {
    if (!isRecord(prototype) || COMMON_PROTOTYPES.has(prototype) || this.#seen.has(prototype)) return;
    this.#seen.add(prototype);
    for (const key of getOwnPropertyNames(prototype)) {
      if (key === 'constructor' || isStateless(key)) continue;
      const descriptor = { ...getOwnPropertyDescriptor(prototype, key) } as Record<string, unknown>;
      for (const part of ['value', 'get', 'set']) {
        if (typeof descriptor[part] === 'function') descriptor[part] = this.#noticing(descriptor[part], key);
      }
      this.#objects.redefine(prototype, key, descriptor);
    }
  }

  #noticing(original: object, name: string): unknown {
    return new Proxy(original as () => unknown, {
      apply: (target, self: unknown, args: unknown[]): unknown => {
        if (!isStatelessCall(name, args)) this.#called(name);
        return apply(target, self, args);
      },
    });
  }
}

function isInstance(value: object): boolean {
  const prototype = getPrototypeOf(value);
  return prototype !== null && !COMMON_PROTOTYPES.has(prototype);
}
