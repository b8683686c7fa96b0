// The entry of a process that makes many runs of Mocha. It abandons each run that a new process might end otherwise.
// Its arguments are the folder of Mocha, and then those of the launch.
import { createRequire } from 'node:module';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isInstalled } from '../../../project/paths.ts';
import { abandonRun } from '../../../runtime/abandon.ts';
import { Scrub } from '../../../runtime/clean-up/scrub.ts';
import { emit } from '../../../runtime/events.ts';
import { serveWarmRuns, WarmRuns, type WarmWorkerApi } from '../../../runtime/warm-process.ts';
import { EarlyTimeouts } from './early-timeouts.ts';
import { FileRun } from './file-run.ts';
import { lib, libPath, MOCHA_FILES, startCommand, takeOverCommand, TOOL_FILES } from './internals.ts';
import type { MochaJob } from './protocol.ts';
import { MochaRuns } from './run-mocha.ts';

/** With `--exit` a plain run waits for nothing. This leaves time for the handles that are closing. */
const EXIT_LINGER_MS = 10;

serveWarmRuns(async (childPreload): Promise<WarmWorkerApi<MochaJob>> => {
  const [install = '', ...args] = process.argv.slice(2);
  const scrub = new Scrub(MOCHA_FILES);
  scrub.tellTestCodeBy((file) => !MOCHA_FILES.test(file));
  let run: FileRun | undefined;
  const runs = new WarmRuns(childPreload, {
    toolFiles: TOOL_FILES,
    keptFiles: MOCHA_FILES,
    onProbe: (probe) => run?.reach.hit(probe),
    onStall: () => timeouts.onEmptyLoop(),
  });
  Object.assign(lib<object>(install, 'nodejs/esm-utils'), {
    requireOrImport: (specifier: string) => runs.modules.load(resolved(specifier, install)).catch(abandonRun),
  });
  const { options, helpers } = takeOverCommand(install);
  const mocha = new MochaRuns(install, helpers);
  startCommand(install, args);
  process.argv = [process.execPath, libPath(install, 'cli/cli'), ...args];
  const given = await options;
  forgetDependencies();
  const timeouts: EarlyTimeouts = new EarlyTimeouts(mocha.Mocha);

  return {
    async run(job) {
      const own = (run = new FileRun(job, runs.recorder));
      timeouts.begin(job);
      runs.begin(job, () => scrub.markClean(() => ({ objects: [mocha.Mocha], stateless: [] })));
      const runner = (await mocha.run(job, given, own)) ?? abandonRun();
      const isEmpty = await runs.loopEmpties(given.exit ? EXIT_LINGER_MS : undefined);
      if ((!isEmpty && !given.exit && !own.failed) || runs.listensForEnd) abandonRun();
      run = undefined;
      runner.dispose();
      runs.recorder.end();
      own.reach.close();
      runs.modules.renew();
      if (scrub.restore('renewed') !== 'clean') abandonRun();
      emit({ type: 'done', reuse: 'any-file', clean: runs.isSmall });
    },
  };
});

/** The file that Mocha means by a path, or by the name of a package. */
function resolved(specifier: string, install: string): string {
  const parent = join(install, 'lib', 'nodejs', 'esm-utils.js');
  try {
    return createRequire(parent).resolve(specifier);
  } catch {
    if (isAbsolute(specifier)) abandonRun();
    return fileURLToPath(import.meta.resolve(specifier, pathToFileURL(parent).href));
  }
}

/** Mocha holds on to the packages that it has loaded. A test that loads one of them gets a new copy in each run. */
function forgetDependencies(): void {
  const { cache } = createRequire(import.meta.url);
  for (const file of Object.keys(cache)) {
    if (isInstalled(file) && !MOCHA_FILES.test(file)) delete cache[file];
  }
}
