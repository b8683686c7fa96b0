// The preloads of `bun test`: one before the project's own and one after them, and one for each child and thread.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { watchCommonState } from '../../../runtime/common-state.ts';
import { emit } from '../../../runtime/events.ts';
import { guardDiagnostics } from '../../../runtime/guard/diagnostics.ts';
import { guardFiles } from '../../../runtime/guard/files.ts';
import { Guard } from '../../../runtime/guard/guard.ts';
import type { GuardPreload } from '../../../runtime/guard/rules-file.ts';
import { guardSignals } from '../../../runtime/guard/signals.ts';
import { probesFrom } from '../../../runtime/probed-texts.ts';
import { Probes } from '../../../runtime/probes.ts';
import { reportAsChild } from '../../../runtime/trace/child-report.ts';
import { Recorder } from '../../../runtime/trace/recorder.ts';
import { builtIn, type Callable, type Members } from './bun.ts';
import { watchDeclarations } from './declarations.ts';
import type { Watchers } from './effects.ts';
import { FileRun } from './file-run.ts';
import { watchFiles } from './files.ts';
import { watchSnapshots } from './matchers.ts';
import { Modules } from './modules.ts';
import { watchNetwork } from './network.ts';
import { macrosAsProgram, noteStartingVariables, watchPrograms } from './programs.ts';
import type { BunJob } from './protocol.ts';

const NO_FILES = /$^/;
/** These calls cannot be wrapped, since Bun resolves their path from the caller. */
const MOCKS_MODULE = /\b(?:mock\s*\.\s*module|(?:jest|vi)\s*\.\s*mock)\s*\(/;
const IMPORTS_VITEST = /['"]vitest['"]/;

// Taken before it is guarded and traced.
const write = writeFileSync;

let onPreloadsLoaded: (() => void) | undefined;

export function start(job: BunJob, childPreload: string): void {
  for (const [name, value] of job.hiddenVariables) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
  }
  const guard = startGuard(job.guard);
  const recorder = new Recorder({
    childPreload,
    runnerFiles: NO_FILES,
    instrument: job.probing && probesFrom(job.probing),
    watchesSockets: job.watchesNetwork,
  });
  recorder.begin(new Map(job.variant));
  const watchers = watchersOf(guard, job.guard, childPreload, {
    log: () => recorder.log,
    children: recorder.children,
  });
  watchBun(watchers, job.watchesNetwork);
  watchSnapshots(watchers, !!job.plain?.update);

  const run = new FileRun(job, recorder);
  const probes = new Probes(recorder.functions, (probe) => run.reach.hit(probe));
  probes.begin(job);
  probes.offerTo(globalThis);
  const api = builtIn('bun:test');
  const own = { ...api } as Record<string, Callable>;
  own['beforeEach']?.(() => run.openTurn());
  own['afterEach']?.(() => run.endTurn());
  watchDeclarations(api, run);
  let vitest: Members | undefined;
  let isPastPreloads = false;
  const modules = new Modules(
    {
      log: () => recorder.log,
      textOf: (path) => recorder.textToEvaluate(path),
      callsMacros: macrosAsProgram(watchers),
      loading(text) {
        run.moduleLoads(text);
        if (job.plain && isPastPreloads && MOCKS_MODULE.test(text)) emit({ type: 'affects-others' });
        if (!vitest && IMPORTS_VITEST.test(text) && (vitest = builtIn('vitest')) !== api)
          watchDeclarations(vitest, run);
      },
    },
    [dirname(childPreload), job.scratch],
  );
  modules.watch();
  recorder.step('load', 0);
  // Bun tells of no end if the file does not load.
  recorder.reportAtOnce();

  onPreloadsLoaded = () => {
    isPastPreloads = true;
    run.preloadsLoaded();
    modules.letPluginsGoFirst();
    const hasChanged = job.plain && watchCommonState();
    own['afterAll']?.(() => {
      if (hasChanged?.()) emit({ type: 'affects-others' });
      modules.end();
      recorder.end();
      run.end();
      emit({ type: 'exiting' });
    });
  };
}

export function afterPreloads(): void {
  onPreloadsLoaded?.();
}

/** For a Bun process or a thread that a test has started. It is guarded, records its inputs and loads the run's variant. */
export function startChild(guardPreload: GuardPreload, childPreload: string): void {
  const guard = startGuard(guardPreload);
  const { log, textOf, children } = reportAsChild(childPreload);
  const watchers = watchersOf(guard, guardPreload, childPreload, { log, children });
  watchBun(watchers, true);
  new Modules({ log, textOf, callsMacros: macrosAsProgram(watchers) }, [dirname(childPreload)]).watch();
}

function startGuard({ setup, preload }: GuardPreload): Guard {
  noteStartingVariables();
  const guard = new Guard(setup, preload);
  guardFiles(guard);
  guardDiagnostics(guard);
  guardSignals(guard);
  return guard;
}

function watchersOf(
  guard: Guard,
  guardPreload: GuardPreload,
  childPreload: string,
  record: Pick<Watchers, 'log' | 'children'>,
): Watchers {
  const bunPreload = (): string => {
    const path = join(dirname(childPreload), 'bun-child.cjs');
    const [entry, ...given] = [import.meta.filename, guardPreload, childPreload].map((value) =>
      JSON.stringify(value),
    );
    try {
      write(path, `require(${entry}).startChild(${given.join(', ')});\n`, { flag: 'wx' });
    } catch {
      // It has been written for an earlier child.
    }
    return path;
  };
  return { ...record, guard, bunPreload };
}

function watchBun(watchers: Watchers, watchesNetwork: boolean): void {
  watchFiles(watchers);
  watchPrograms(watchers);
  watchNetwork(watchers, watchesNetwork);
}
