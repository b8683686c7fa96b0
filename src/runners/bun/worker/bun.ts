// The parts of Bun's own API that the preload uses.
import { createRequire } from 'node:module';

export type Callable = (this: unknown, ...args: unknown[]) => unknown;
export type Members = Record<string, unknown>;

export interface PluginBuilder {
  onLoad(
    options: { filter: RegExp },
    load: (module: { path: string }) => { contents: string; loader: string } | undefined,
  ): void;
  onResolve(
    options: { filter: RegExp },
    resolve: (lookup: { path: string; importer: string }) => undefined,
  ): void;
}

interface BunApi extends Members {
  /** The test file that is being loaded or run. */
  main: string;
  CryptoHasher: { hash(algorithm: string, data: string | Uint8Array, encoding: 'hex'): string };
  resolveSync(specifier: string, folder: string): string;
  plugin(plugin: { name: string; setup(build: PluginBuilder): void }): void;
}

export const Bun = Reflect.get(globalThis, 'Bun') as BunApi;

/** A module that is built into Bun. A change to its members reaches every later import of it. */
export const builtIn = createRequire(import.meta.url) as (name: string) => Members;

export function prototypeOf(owner: unknown): object {
  return (owner as { prototype: object }).prototype;
}

/** Replaces a class with a proxy of itself. `before` gets the arguments, and gives those to use. */
export function interceptNew(owner: Members, name: string, before: (args: unknown[]) => unknown[]): void {
  const original = owner[name];
  if (typeof original !== 'function') return;
  const proxy: object = new Proxy(original, {
    construct: (target, args, newTarget) =>
      Reflect.construct(target, before(args), newTarget === proxy ? target : newTarget) as object,
  });
  for (const key of [name, 'default']) if (owner[key] === original) Reflect.set(owner, key, proxy);
}
