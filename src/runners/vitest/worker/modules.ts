import { isBuiltin } from 'node:module';
import { isAbsolute, normalize } from 'node:path';
import { isInstalled } from '../../../project/paths.ts';
import { intercept, isRecord } from '../../../runtime/intercept.ts';
import type { ModuleRenewal } from '../../../runtime/renewal/module-renewal.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import type { Scrub } from '../../../runtime/clean-up/scrub.ts';
import type { FileRun } from './file-run.ts';
import type { Vitest } from './internals.ts';
import { RUNNER_FILES, RUNNER_MODULE, type FetchedModule } from './protocol.ts';

interface WorkerParts {
  vitest: Vitest;
  recorder: Recorder;
  scrub: Scrub;
  packages: ModuleRenewal;
  current(): FileRun;
}

const VITEST_FILES = /[\\/]node_modules[\\/]@?vitest[\\/]/;

/** Records each module that Vitest evaluates. Where a package is not renewed, it makes a second import act like the first. */
export class ModuleObserver {
  readonly #worker: WorkerParts;
  readonly #hooksByPackage = new Map<string, unknown[][]>();

  constructor(worker: WorkerParts) {
    this.#worker = worker;
  }

  /** Vitest is about to evaluate a module that Vite has transformed. */
  evaluating({ id, file, replaced = false, stamp }: FetchedModule): void {
    if (!file || !isAbsolute(file)) return;
    const { recorder } = this.#worker;
    const path = normalize(file);
    // With a query, such as `?raw`, a plugin has read the file for itself.
    if (id?.includes('?') && !replaced && !isInstalled(path)) recorder.log?.read(path);
    recorder.evaluating(path, replaced, stamp);
  }

  whileLoading(evaluate: () => Promise<unknown>): Promise<unknown> {
    return this.#worker.current().reach.whileLoading(evaluate);
  }

  /** Vitest leaves a module to Node. `load` has it go on, with the given function in place of `import()`. */
  async external(
    id: string,
    load: (importer?: () => Promise<unknown>) => Promise<unknown>,
  ): Promise<unknown> {
    const worker = this.#worker;
    if (isBuiltin(id)) {
      const exports = await load();
      if (isRecord(exports)) worker.scrub.watchModule(id, exports['default']);
      return exports;
    }
    // Node keeps a module from a `data:` URL as it keeps any other.
    if (id.startsWith('data:') && id !== RUNNER_MODULE) worker.scrub.markHoldsState();
    if (/^(?:vitest(?:\/|$)|data:)/.test(id) || VITEST_FILES.test(id)) return load();
    if (RUNNER_FILES.test(id)) {
      // Of the packages that Vitest builds on, the scrub watches only its own copy of chai.
      const exports = await load();
      if (!isRecord(exports) || exports['Assertion'] !== worker.vitest.chai.Assertion)
        worker.scrub.markHoldsState();
      return exports;
    }

    worker.recorder.usedPackages = true;
    const loadRenewed = (): Promise<unknown> => worker.packages.import(id, load);
    if (worker.packages.generation > 0) return loadRenewed();
    const known = this.#hooksByPackage.get(id);
    if (known) {
      for (const hook of known) worker.vitest.getCurrentSuite().on(...hook);
      return load();
    }
    const hooks: unknown[][] = [];
    this.#hooksByPackage.set(id, hooks);
    return worker.scrub.noteChangesOf(() => collectingHooks(worker.vitest, hooks, loadRenewed));
  }
}

/** Testing Library registers its clean-up when it is imported, and Node evaluates it only once. */
async function collectingHooks(
  vitest: Vitest,
  hooks: unknown[][],
  load: () => Promise<unknown>,
): Promise<unknown> {
  let collector: ReturnType<Vitest['getCurrentSuite']>;
  try {
    collector = vitest.getCurrentSuite();
  } catch {
    // A package such as a snapshot serializer loads before there is a suite, and so registers no hook.
    return load();
  }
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
