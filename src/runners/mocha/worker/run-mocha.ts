// Does for one job what Mocha's command does once it has read its options.
import { callSiteLine } from '../../../runtime/call-site.ts';
import { watchCommonState } from '../../../runtime/common-state.ts';
import { emit } from '../../../runtime/events.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { fileOf, removeTests, type FileRun } from './file-run.ts';
import {
  lib,
  type HookType,
  type Mocha,
  type MochaClass,
  type Options,
  type RunHelpers,
  type Runnable,
  type Runner,
} from './internals.ts';
import type { MochaJob } from './protocol.ts';

const HOOK_TYPES: HookType[] = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'];

/** These replace the launch's own. Redproof reports, schedules and stops the tests itself. */
const OWN_OPTIONS = {
  reporter: function silent(): void {},
  fullTrace: true,
  parallel: false,
  bail: false,
  failZero: false,
  failHookAffectedTests: false,
};

export class MochaRuns {
  readonly Mocha: MochaClass;
  readonly #helpers: RunHelpers;
  #current: { job: MochaJob; run: FileRun } | undefined;

  constructor(install: string, helpers: RunHelpers) {
    this.Mocha = lib<MochaClass>(install, 'mocha');
    this.#helpers = helpers;
    intercept(this.Mocha.Suite.prototype, 'addTest', (args, call) => {
      const { job, run } = this.#current ?? {};
      if (job?.lines) run?.lines.set(args[0] as Runnable, callSiteLine(job.path));
      return call(args);
    });
    intercept(this.Mocha.Runnable.prototype, '_timeoutError', (args, call) => {
      const error = call(args) as object;
      this.#current?.run.timeouts.add(error);
      return error;
    });
  }

  /** Resolves after the global teardown. Gives nothing if the files did not load. */
  async run(job: MochaJob, options: Options, run: FileRun): Promise<Runner | undefined> {
    this.#current = { job, run };
    let mocha: Mocha;
    try {
      const given = { ...options, ...(await this.#helpers.handleRequires(options.require)), ...OWN_OPTIONS };
      this.#helpers.validateLegacyPlugin(given, 'ui', this.Mocha.interfaces);
      mocha = new this.Mocha(given);
    } catch (thrown) {
      run.fileError(thrown, 'load');
      return undefined;
    }
    const affectsOthers = await load(mocha, job, run);
    if (!affectsOthers) return undefined;

    const isOthers = (test: Runnable): boolean => !job.isShared && (fileOf(test) ?? job.path) !== job.path;
    removeTests(mocha.suite, isOthers);
    for (const name of ['runGlobalSetup', 'runGlobalTeardown']) {
      intercept(mocha, name, (args, call) =>
        (call(args) as Promise<unknown>).catch((thrown: unknown) => {
          run.fileError(thrown, name === 'runGlobalSetup' ? 'load' : 'unhandled');
          throw thrown;
        }),
      );
    }
    let runner: Runner | undefined;
    await new Promise((resolve) => {
      runner = mocha.run(resolve);
      // Mocha puts the tests that are marked `only` back as it starts.
      runner.once('start', () => removeTests(mocha.suite, isOthers));
      run.follow(runner, mocha.suite);
    });
    if (affectsOthers()) emit({ type: 'affects-others' });
    return runner;
  }
}

/**
 * Gives a function that says whether the job's own file has changed what other files would see. Gives
 * nothing if the tests cannot run. A shared process goes on after a file that does not load.
 */
async function load(mocha: Mocha, job: MochaJob, run: FileRun): Promise<(() => boolean) | undefined> {
  const { suite } = mocha;
  const rootHooks = (): number => HOOK_TYPES.flatMap((type) => suite.getHooks(type)).length;
  let isChanged = false;
  for (const path of job.files) {
    let hasChanged: (() => boolean) | undefined;
    const hooks = rootHooks();
    // An interface sets its globals anew for each file.
    if (job.plain && path === job.path) suite.once('pre-require', () => (hasChanged = watchCommonState()));
    mocha.files = [path];
    try {
      await mocha.loadFilesAsync();
    } catch (thrown) {
      run.notLoaded(path, thrown);
      if (!job.isShared) return undefined;
      removeTests(suite, (test) => fileOf(test) === path);
    }
    if (hasChanged) isChanged = hasChanged() || rootHooks() > hooks || suite.hasOnly();
  }
  const byTests = job.plain && watchCommonState();
  return () => isChanged || !!byTests?.();
}
