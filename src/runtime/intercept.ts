type Callable = (...args: unknown[]) => unknown;

/** Stands in for a call. `call` runs the original with the arguments that it is given. */
export type Interceptor = (args: unknown[], call: (args: unknown[]) => unknown, self: unknown) => unknown;

// Taken before any test can replace it.
const { apply } = Reflect;

/** Replaces a method with a proxy of itself, which keeps its name, length and `util.promisify` form. */
export function intercept(owner: object, name: string, interceptor: Interceptor): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  const proxy = new Proxy(original as Callable, {
    apply: (target, self: unknown, args: unknown[]) =>
      interceptor(args, (given) => apply(target, self, given), self),
  });
  Reflect.set(owner, name, proxy);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}
