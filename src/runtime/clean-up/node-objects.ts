// Hands all that Node shares among runs to the watchers: globals, `process` and the built-in modules.
import fs from 'node:fs';
import Module, { syncBuiltinESMExports } from 'node:module';
import { runInNewContext } from 'node:vm';
import { intercept } from '../intercept.ts';
import { HiddenState } from './hidden-state.ts';
import { SharedObjects } from './shared-objects.ts';
import { statelessInGlobal, statelessInModule } from './stateless.ts';

// The variables themselves, not the stand-in that records who reads them.
const { env } = process;
const syncExports = syncBuiltinESMExports;
/** The names of the globals, taken before the runner adds its own. */
const NODE_GLOBALS = Object.getOwnPropertyNames(globalThis);

/** Values of the language and of Node whose prototypes no global leads to. */
const UNNAMED_KINDS = [
  [].values(),
  new Map().values(),
  new Set().values(),
  ''[Symbol.iterator](),
  ''.matchAll(/./g),
  async function () {},
  function* () {},
  async function* () {},
  setTimeout(() => undefined).unref(),
  setImmediate(() => undefined).unref(),
];

export class NodeObjects {
  readonly shared = new SharedObjects((owner, key, value) => this.#firstRead(owner, key, value));
  readonly hidden: HiddenState;
  readonly #modules = new Set<unknown>();
  /** The globals that Node adds to those of the language. */
  readonly #hostGlobals: Set<string>;

  constructor(called: (name: string) => void) {
    this.hidden = new HiddenState(this.shared, called);
    const ofLanguage = runInNewContext('Object.getOwnPropertyNames(globalThis)') as string[];
    this.#hostGlobals = new Set(NODE_GLOBALS.filter((name) => !ofLanguage.includes(name)));
    this.#hostGlobals.add('console').delete('global');
  }

  watchAll(): void {
    const { shared, hidden } = this;
    for (const log of ['moduleLoadList', 'mainModule']) shared.skip(Reflect.get(process, log));
    hidden.watchMembers(process, statelessInModule('process'));
    for (const name of this.#hostGlobals) hidden.watchMember(globalThis, name, statelessInGlobal(name));
    const roots: unknown[] = [globalThis, process, process.stdout, process.stderr, env];
    for (const root of [...roots, Reflect.get(Module, '_extensions')]) shared.watch(root);
    // Watch `process` as a module too, so that its named exports follow when its members are put back.
    this.watchModule('process', process);
    for (const sample of UNNAMED_KINDS) shared.watch(Object.getPrototypeOf(sample), true);
    // Only an open file shows the class of file handles.
    intercept(fs.promises, 'open', (args, call) => {
      const opening = call(args) as Promise<object>;
      opening.then(
        (handle) => shared.watch(Object.getPrototypeOf(handle), true),
        () => undefined,
      );
      return opening;
    });
  }

  /**
   * Call this before test code gets the module. A module that test code never gets cannot be changed, and
   * needs no watching.
   */
  watchModule(id: string, exports: unknown): void {
    if (this.#modules.has(exports)) return;
    this.#modules.add(exports);
    this.hidden.watchMembers(exports, statelessInModule(id.replace(/^node:/, '')));
    this.shared.watch(exports);
    syncExports();
  }

  /** Gives the keys that could not be put back. */
  restore(): PropertyKey[] {
    const { changed, stuck } = this.shared.restore();
    // What a module exports by name is a copy of its members.
    if (changed.some((owner) => this.#modules.has(owner))) syncExports();
    return stuck;
  }

  #firstRead(owner: object, key: string, value: object): void {
    if (owner === globalThis && this.#hostGlobals.has(key))
      this.hidden.watchMembers(value, statelessInGlobal(key));
  }
}
