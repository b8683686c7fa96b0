type Descriptors = Map<PropertyKey, PropertyDescriptor>;

// Taken before any test can replace them.
const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty } = Reflect;
const { is } = Object;

/** Remembers the own properties of chosen objects, so that they can be put back. No getter is run. */
export class Properties {
  readonly #saved = new Map<object, Descriptors>();

  watch(owner: object): void {
    if (!this.#saved.has(owner)) this.#saved.set(owner, describe(owner));
  }

  /** Returns a function that accepts, as the state to return to, whatever has changed since this call. */
  beginLastingChange(): () => void {
    const before = new Map([...this.#saved.keys()].map((owner) => [owner, describe(owner)]));
    return () => {
      for (const [owner, earlier] of before) {
        const saved = this.#saved.get(owner);
        for (const key of changedKeys(owner, earlier)) {
          const now = getOwnPropertyDescriptor(owner, key);
          if (now) saved?.set(key, now);
          else saved?.delete(key);
        }
      }
    };
  }

  /** False if something could not be put back. */
  restore(): boolean {
    let whole = true;
    for (const [owner, saved] of this.#saved) {
      for (const key of changedKeys(owner, saved)) {
        const descriptor = saved.get(key);
        const done = descriptor ? defineProperty(owner, key, descriptor) : deleteProperty(owner, key);
        // Node and the runner keep state of their own under symbols that cannot be deleted.
        whole &&= done || typeof key === 'symbol';
      }
    }
    return whole;
  }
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
  const changed: PropertyKey[] = ownKeys(owner).filter((key) => !saved.has(key));
  for (const [key, then] of saved) {
    const now = getOwnPropertyDescriptor(owner, key);
    if (!now || !is(now.value, then.value) || now.get !== then.get || now.set !== then.set) changed.push(key);
  }
  return changed;
}
