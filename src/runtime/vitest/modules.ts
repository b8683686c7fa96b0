import { isBuiltin } from 'node:module';
import { isAbsolute, normalize } from 'node:path';
import { isInstalled } from '../../project/paths.ts';
import { intercept, isRecord } from '../intercept.ts';
import type { Recorder } from '../recorder.ts';
import type { Scrub } from '../scrub.ts';
import type { FileRun } from './file-run.ts';
import type { ModuleNode, ModuleRunner, Vitest } from './internals.ts';
import { RUNNER_FILES } from './protocol.ts';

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
export function observeModules({ evaluator }: ModuleRunner, host: ModuleHost): void {
  intercept(evaluator, 'runInlinedModule', (args, call) => {
    const { id, meta } = args[2] as ModuleNode;
    if (meta?.file && isAbsolute(meta.file)) {
      const path = normalize(meta.file);
      const replaced = meta.replaced === true;
      // With a query, such as `?raw`, a plugin has read the file for itself.
      if (id.includes('?') && !replaced && !isInstalled(path)) host.recorder.log?.read(path);
      host.recorder.evaluating(path, replaced, meta.stamp);
    }
    return host.current().reach.whileLoading(() => call(args) as Promise<unknown>);
  });

  const hooksByPackage = new Map<string, unknown[][]>();
  intercept(evaluator, 'runExternalModule', async (args, call) => {
    const id = String(args[0]);
    const load = (): Promise<unknown> => call(args) as Promise<unknown>;
    if (isBuiltin(id)) {
      const exports = await load();
      if (isRecord(exports) && !/^(?:node:)?process$/.test(id)) host.scrub.watch(exports['default']);
      return exports;
    }
    if (/^(?:vitest(?:\/|$)|data:)/.test(id) || RUNNER_FILES.test(id)) return load();

    host.recorder.usedPackages = true;
    host.current().keptPackages = true;
    const known = hooksByPackage.get(id);
    if (known) {
      host.current().inheritedPackages ||= !FORGETFUL.test(id);
      for (const hook of known) host.vitest.getCurrentSuite().on(...hook);
      return load();
    }
    const hooks: unknown[][] = [];
    hooksByPackage.set(id, hooks);
    return host.scrub.keepChangesOf(() => collectingHooks(host.vitest, hooks, load));
  });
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
