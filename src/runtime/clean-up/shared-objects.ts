// Finds the objects that outlive a run, remembers their properties, and puts those back afterwards.
import { EventEmitter } from 'node:events';
import { Stream } from 'node:stream';
import { types } from 'node:util';
import { isRecord } from '../intercept.ts';

// Taken before any test can replace them.
const { apply, ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty } = Reflect;
const { getPrototypeOf, setPrototypeOf, isExtensible, set } = Reflect;
const { is, isFrozen, hasOwn } = Object;
const { isProxy, isMap, isSet, isArrayBufferView, isModuleNamespaceObject } = types;

/** What every function has, whether or not anything was added to it. */
const FUNCTION_KEYS = new Set<PropertyKey>(['length', 'name', 'prototype', 'arguments', 'caller']);
/** A global of any other name is watched, such as a `__SETTINGS__` that the config defines. */
const RUNNER_GLOBAL = /^__(?:vitest|VITEST|vite_|vi_|redproof)/;
/** Stands for a change that is not one of a property, such as a new prototype or `Object.freeze`. */
const WHOLE_OBJECT = '[object]';

type Descriptors = Map<PropertyKey, PropertyDescriptor>;
type Collection = Map<unknown, unknown> | Set<unknown>;

interface Saved {
  descriptors: Descriptors;
  prototype: object | null;
  extensible: boolean;
}

/** A value that lies behind an accessor or in a collection, where no descriptor shows it. */
interface HeldValue {
  isIntact(): boolean;
  putBack(): void;
}

/** A property as it is after a change. Without `now`, it was deleted. */
export interface PropertyChange {
  owner: object;
  key: PropertyKey;
  now: PropertyDescriptor | undefined;
}

export interface Restored {
  /** The objects that the run had changed. */
  changed: object[];
  /** The keys that could not be put back. */
  stuck: PropertyKey[];
}

/** Is told of the value behind a getter when that is first read, before the value is watched. */
type FirstRead = (owner: object, key: string, value: object) => void;

export class SharedObjects {
  readonly #seen = new WeakSet<object>();
  readonly #skippedEmitters = new WeakSet<object>();
  readonly #saved = new Map<object, Saved>();
  /** Functions that have no members of their own. They are most of what is found, so only their keys are counted. */
  readonly #bareFunctions = new Map<object, number>();
  readonly #held: HeldValue[] = [];
  /** What was behind each setter that this run has called. */
  #assigned: HeldValue[] = [];
  readonly #firstRead: FirstRead;

  constructor(firstRead: FirstRead) {
    this.#firstRead = firstRead;
  }

  /** Leaves out an object that Node changes by itself. */
  skip(value: unknown): void {
    if (isRecord(value)) this.#seen.add(value);
  }

  /** Leaves out the listeners of an emitter to which the runner adds its own. */
  skipListeners(emitter: EventEmitter): void {
    this.#skippedEmitters.add(emitter);
  }

  /** Watches a value, its prototype chain, and all that its members lead to. What a getter gives is watched once it is read. */
  watch(value: unknown, isPrototype = false): void {
    if (!isRecord(value) || this.#seen.has(value)) return;
    this.#seen.add(value);
    const isFunction = typeof value === 'function';
    if ((isProxy(value) && !isFunction) || isArrayBufferView(value) || isOfAnotherRealm(value)) return;
    const keys = ownKeys(value);
    if (isFunction && !isClass(value) && keys.every((key) => FUNCTION_KEYS.has(key)))
      return void this.#bareFunctions.set(value, keys.length);

    if (!isPrototype && !hasOwn(value, 'constructor')) this.#watchAccessors(value, keys);
    const saved = {
      descriptors: describe(value),
      prototype: getPrototypeOf(value),
      extensible: isExtensible(value),
    };
    if (!isModuleNamespaceObject(value) && !isFrozen(value)) this.#saved.set(value, saved);
    if (
      value instanceof EventEmitter &&
      !isPrototype &&
      hasOwn(value, '_events') &&
      !this.#skippedEmitters.has(value)
    )
      this.#held.push(listenersOf(value));
    if (isPlainCollection(value)) this.#held.push(entriesOf(value));
    this.watch(saved.prototype, !isFunction);
    for (const [key, descriptor] of saved.descriptors) {
      if (!isBookkeeping(value, key, descriptor)) this.watch(descriptor.value, key === 'prototype');
    }
  }

  /** Changes a property for good, without that counting as the change of a run. */
  redefine(owner: object, key: PropertyKey, descriptor: PropertyDescriptor): void {
    const saved = this.#saved.get(owner)?.descriptors;
    const wasIntact = isSame(saved?.get(key), getOwnPropertyDescriptor(owner, key));
    if (defineProperty(owner, key, descriptor) && wasIntact) saved?.set(key, descriptor);
  }

  /** Returns a function that lists what has changed since this call. */
  beginChange(owners: Iterable<object> = this.#saved.keys()): () => PropertyChange[] {
    const before = [...owners].map((owner) => [owner, describe(owner)] as const);
    return () =>
      before.flatMap(([owner, earlier]) =>
        changedKeys(owner, earlier).map((key) => ({ owner, key, now: getOwnPropertyDescriptor(owner, key) })),
      );
  }

  /** Makes changes a part of the state to return to. */
  accept(changes: readonly PropertyChange[]): void {
    for (const { owner, key, now } of changes) {
      const saved = this.#saved.get(owner)?.descriptors;
      if (now) saved?.set(key, now);
      else saved?.delete(key);
    }
  }

  /** Keeps the values that have been assigned through setters, so that they are not put back. */
  forgetAssignments(): void {
    this.#assigned = [];
  }

  restore(): Restored {
    const restored: Restored = { changed: [], stuck: [] };
    for (const held of [...this.#assigned.toReversed(), ...this.#held]) {
      if (held.isIntact()) continue;
      held.putBack();
      if (!held.isIntact()) restored.stuck.push(WHOLE_OBJECT);
    }
    this.forgetAssignments();
    const keep = (owner: object, key: PropertyKey): boolean => this.#keepIfEmpty(owner, key);
    this.#saved.forEach((saved, owner) => restoreObject(owner, saved, restored, keep));
    this.#bareFunctions.forEach((count, owner) => {
      const keys = ownKeys(owner);
      if (keys.length === count) return;
      restored.stuck.push(...keys.filter((key) => !FUNCTION_KEYS.has(key) && !deleteProperty(owner, key)));
    });
    return restored;
  }

  /** Accepts a property that cannot be deleted if it is an empty list, as the queue of graceful-fs is. */
  #keepIfEmpty(owner: object, key: PropertyKey): boolean {
    const value: unknown = typeof key === 'symbol' && Reflect.get(owner, key);
    if (!Array.isArray(value) || ownKeys(value).length > 1) return false;
    this.accept([{ owner, key, now: getOwnPropertyDescriptor(owner, key) }]);
    this.watch(value);
    return true;
  }

  #watchAccessors(owner: object, keys: readonly PropertyKey[]): void {
    for (const key of keys) {
      const descriptor = getOwnPropertyDescriptor(owner, key);
      if (typeof key !== 'string' || key.startsWith('_') || !descriptor?.get) continue;
      if (descriptor.configurable) defineProperty(owner, key, this.#noticing(owner, key, descriptor));
      // Node warns when a deprecated one is read.
      else if (descriptor.set && descriptor.get.name !== 'deprecated') {
        const held = valueBehind(owner, descriptor as Required<Accessor>);
        this.#held.push(held);
        this.watch(held.value);
      }
    }
  }

  /** The same accessor, which watches what it gives and remembers what an assignment replaces. */
  #noticing(owner: object, key: string, descriptor: PropertyDescriptor): PropertyDescriptor {
    const { get: read, set: write } = descriptor as Accessor;
    let isRead = false;
    const get = new Proxy(read, {
      apply: (_, self: unknown): unknown => {
        if (isRead) return apply(read, self, []);
        isRead = true;
        // Node loads some values only now, and then redefines the property or adds a global.
        const changesSince = this.beginChange([owner, globalThis]);
        const value: unknown = apply(read, self, []);
        this.accept(changesSince());
        if (isRecord(value)) this.#firstRead(owner, key, value);
        this.watch(value);
        return value;
      },
    });
    const noticingSetter = (setter: Accessor['get']): Accessor['get'] =>
      new Proxy(setter, {
        apply: (_, self: unknown, args: unknown[]): unknown => {
          this.#assigned.push(valueBehind(self, { get, set: setter }));
          return apply(setter, self, args);
        },
      });
    return { ...descriptor, get, set: write && noticingSetter(write) };
  }
}

function valueBehind(owner: unknown, accessor: Required<Accessor>): HeldValue & { value: unknown } {
  const read = (): unknown => {
    try {
      return apply(accessor.get, owner, []);
    } catch {
      // A getter may throw, as that of `localStorage` does where there is no storage.
      return undefined;
    }
  };
  const value = read();
  return {
    value,
    isIntact: () => is(read(), value),
    putBack: () => void apply(accessor.set, owner, [value]),
  };
}

interface Accessor {
  get: (...args: unknown[]) => unknown;
  set?: (...args: unknown[]) => unknown;
}

/** A plain function has a prototype too, so a class is told by its added members or its capitalised name. */
export function isClass(value: object): boolean {
  const [prototype, name] = ['prototype', 'name'].map(
    (key): unknown => getOwnPropertyDescriptor(value, key)?.value,
  );
  return isRecord(prototype) && (ownKeys(prototype).length !== 1 || /^[A-Z]/.test(String(name)));
}

/**
 * Whether an object belongs to another realm, such as a jsdom window. A realm is made anew for each run,
 * or else its process is not clean.
 */
function isOfAnotherRealm(value: object): boolean {
  const prototype = getPrototypeOf(value);
  if (prototype !== null) return isOfAnotherRealm(prototype);
  return value !== Object.prototype && hasOwn(value, 'isPrototypeOf');
}

/** Node and the runners keep their caches and queues under such keys. The walk does not enter them. */
function isBookkeeping(owner: object, key: PropertyKey, { value }: PropertyDescriptor): boolean {
  if (typeof value === 'function') return false;
  if (typeof key !== 'string') return owner !== globalThis;
  return owner === globalThis ? RUNNER_GLOBAL.test(key) : key.startsWith('_');
}

function restoreObject(
  owner: object,
  saved: Saved,
  { changed, stuck }: Restored,
  keep: (owner: object, key: PropertyKey) => boolean,
): void {
  if (getPrototypeOf(owner) !== saved.prototype && !setPrototypeOf(owner, saved.prototype))
    stuck.push(WHOLE_OBJECT);
  if (isExtensible(owner) !== saved.extensible) stuck.push(WHOLE_OBJECT);
  for (const key of changedKeys(owner, saved.descriptors)) {
    const then = saved.descriptors.get(key);
    // An emitter counts its listeners, and a stream its bytes.
    const isCounter = key === '_eventsCount' || key === '_events' || owner instanceof Stream;
    if (then && isCounter && isBookkeeping(owner, key, then)) continue;
    if (changed.at(-1) !== owner) changed.push(owner);
    if (!putBack(owner, key, then) && (then || !keep(owner, key))) stuck.push(key);
  }
}

function putBack(owner: object, key: PropertyKey, then: PropertyDescriptor | undefined): boolean {
  if (!then) return deleteProperty(owner, key);
  // Node acts on an assignment to `process.title` or `process.env.TZ`, and not on a definition.
  if (getOwnPropertyDescriptor(owner, key)?.writable) set(owner, key, then.value);
  return isSame(then, getOwnPropertyDescriptor(owner, key)) || defineProperty(owner, key, then);
}

function isPlainCollection(value: object): value is Collection {
  return (isMap(value) || isSet(value)) && getPrototypeOf(getPrototypeOf(value) ?? {}) === Object.prototype;
}

function entriesOf(collection: Collection): HeldValue {
  const flat = (): unknown[] => [...collection.entries()].flat();
  const [entries, items] = [[...collection.entries()], flat()];
  return {
    isIntact: () => collection.size === entries.length && flat().every((item, at) => is(item, items[at])),
    putBack() {
      collection.clear();
      for (const [key, value] of entries) {
        if (isMap(collection)) collection.set(key, value);
        else collection.add(key);
      }
    },
  };
}

/** A listener is not removed, since adding it may have changed the emitter too, as it starts a stream. */
function listenersOf(emitter: EventEmitter): HeldValue {
  const all = (): unknown[] => emitter.eventNames().flatMap((name) => emitter.rawListeners(name));
  const listeners = all();
  return {
    isIntact: () => all().length === listeners.length && all().every((one, at) => one === listeners[at]),
    putBack: () => undefined,
  };
}

function describe(owner: object): Descriptors {
  const descriptors: Descriptors = new Map();
  for (const key of ownKeys(owner)) {
    const descriptor = getOwnPropertyDescriptor(owner, key);
    if (descriptor) descriptors.set(key, descriptor);
  }
  return descriptors;
}

function changedKeys(owner: object, saved: Descriptors): PropertyKey[] {
  const changed: PropertyKey[] = [];
  saved.forEach((then, key) => {
    if (!isSame(then, getOwnPropertyDescriptor(owner, key))) changed.push(key);
  });
  const keys = ownKeys(owner);
  if (changed.length === 0 && keys.length === saved.size) return changed;
  return [...keys.filter((key) => !saved.has(key)), ...changed];
}

function isSame(a: PropertyDescriptor | undefined, b: PropertyDescriptor | undefined): boolean {
  if (!a || !b) return false;
  return (
    is(a.value, b.value) &&
    a.get === b.get &&
    a.set === b.set &&
    a.writable === b.writable &&
    a.enumerable === b.enumerable &&
    a.configurable === b.configurable
  );
}
