import { isBuiltin } from 'node:module';
import { isAbsolute, normalize } from 'node:path';
import { isInstalled } from '../../project/paths.ts';
import { intercept, isRecord } from '../intercept.ts';
import type { Recorder } from '../recorder.ts';
import type { Scrub } from '../clean-up/scrub.ts';
import type { FileRun } from './file-run.ts';
import type { Vitest } from './internals.ts';
import { RUNNER_FILES, RUNNER_MODULE, type FetchedModule } from './protocol.ts';

interface ModuleHost {
  vitest: Vitest;
  recorder: Recorder;
  scrub: Scrub;
  current(): FileRun;
}

/** Packages that keep no value of the code under test once a test has cleaned up after itself. */
const FORGETFUL =
  /\/node_modules\/(?:react|react-dom|use-sync-external-store|@testing-library\/[^/]+|immer|redux|lodash|lodash-es|es-toolkit|ramda|date-fns|clsx|fast-check|zod|valibot|semver|picomatch|minimatch|ms|uuid|nanoid|tslib)\/(?!.*\/node_modules\/)/;

/** Records each module that Vitest evaluates, and makes a package's second import act like its first. */
export class ModuleObserver {
  readonly #host: ModuleHost;
  readonly #hooksByPackage = new Map<string, unknown[][]>();

  constructor(host: ModuleHost) {
    this.#host = host;
  }

  /** Vitest is about to evaluate a module that Vite has transformed. */
  evaluating({ id, file, replaced = false, stamp }: FetchedModule): void {
    if (!file || !isAbsolute(file)) return;
    const { recorder } = this.#host;
    const path = normalize(file);
    // With a query, such as `?raw`, a plugin has read the file for itself.
    if (id?.includes('?') && !replaced && !isInstalled(path)) recorder.log?.read(path);
    recorder.evaluating(path, replaced, stamp);
  }

  whileLoading(evaluate: () => Promise<unknown>): Promise<unknown> {
    return this.#host.current().reach.whileLoading(evaluate);
  }

  /** Vitest leaves a module to Node. */
  async external(id: string, load: () => Promise<unknown>): Promise<unknown> {
    const host = this.#host;
    if (isBuiltin(id)) {
      const exports = await load();
      if (isRecord(exports)) host.scrub.watchModule(id, exports['default']);
      return exports;
    }
    // Node keeps a module from a `data:` URL as it keeps any other.
    if (id.startsWith('data:') && id !== RUNNER_MODULE) host.scrub.markHoldsState();
    if (/^(?:vitest(?:\/|$)|data:)/.test(id) || RUNNER_FILES.test(id)) return load();

    host.recorder.usedPackages = true;
    host.current().keptPackages = true;
    const known = this.#hooksByPackage.get(id);
    if (known) {
      host.current().inheritedPackages ||= !FORGETFUL.test(id);
      for (const hook of known) host.vitest.getCurrentSuite().on(...hook);
      return load();
    }
    const hooks: unknown[][] = [];
    this.#hooksByPackage.set(id, hooks);
    return host.scrub.keepChangesOf(() => collectingHooks(host.vitest, hooks, load));
  }
}

/** Testing Library registers its clean-up when it is imported, and Node evaluates it only once. */
async function collectingHooks(
  vitest: Vitest,
  hooks: unknown[][],
  load: () => Promise<unknown>,
): Promise<unknown> {
  const collector = vitest.getCurrentSuite();
  let collecting = true;
  intercept(collector, 'on', (hook, call) => {
    if (collecting) hooks.push(hook);
    return call(hook);
  });
  try {
    return await load();
  } finally {
    collecting = false;
  }
}
