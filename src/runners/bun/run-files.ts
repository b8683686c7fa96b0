// Makes one run of `bun test` in a process of its own.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { discard } from '../../process/held-files.ts';
import type { RunRequest, SessionOptions } from '../contract.ts';
import type { CollectedFacts } from '../shared/collector.ts';
import { launchEnvironment } from '../shared/environment.ts';
import { fileJobOf, runInOwnProcess, withExitCode, writeJobPreload } from '../shared/own-process.ts';
import type { ProbedModules } from '../shared/probed-modules.ts';
import type { TestProcessOptions } from '../shared/test-process.ts';
import type { Config } from './config.ts';
import { readReport } from './report.ts';
import { withReport } from './results.ts';
import type { BunJob } from './worker/protocol.ts';

const DEFAULT_TIMEOUT_MS = 5_000;

export class BunProcesses {
  readonly #options: SessionOptions;
  readonly #config: Config;
  readonly #scratch: string;
  readonly #setupFiles: string[];
  readonly #probed: ProbedModules | undefined;
  readonly #env: Record<string, string>;
  /** The built file that holds the code of Redproof's preloads. */
  readonly #preload: string;
  /** It loads after the project's preloads. */
  readonly #lastPreload: string;
  #runs = 0;

  constructor(
    options: SessionOptions,
    config: Config,
    { scratch, preload }: { scratch: string; preload: string },
    setupFiles: string[],
    probed?: ProbedModules,
  ) {
    this.#options = options;
    this.#config = config;
    this.#scratch = scratch;
    this.#preload = preload;
    this.#setupFiles = setupFiles;
    this.#probed = probed;
    this.#env = launchEnvironment(options);
    this.#lastPreload = join(scratch, 'last.cjs');
    writeFileSync(this.#lastPreload, `require(${JSON.stringify(preload)}).afterPreloads();\n`);
  }

  /** Runs the requested file, or all files if `isShared`. */
  async run(request: RunRequest, signal: AbortSignal, isShared = false): Promise<CollectedFacts> {
    const { root, workspace, install } = this.#options;
    const { args, bunfig, paths } = this.#config;
    const { plain } = request;
    const cwd = join(root, workspace.name);
    const report = join(this.#scratch, `${++this.#runs}.xml`);
    const own = {
      // Only under CI does Bun write no new snapshots.
      ...(!plain?.update && { CI: 'true' }),
      // A call at the end of a function would otherwise leave no frame, and pass for one that its caller made.
      ...(!plain && { BUN_JSC_useTailCalls: '0' }),
      // No changed text may reach the user's cache. Without any cache, each run would transpile the preload again.
      BUN_RUNTIME_TRANSPILER_CACHE_PATH: join(this.#scratch, 'cache'),
    };
    const command: TestProcessOptions['command'] = (childPreload, guard) => {
      const job: BunJob = {
        ...fileJobOf(root, request),
        isShared,
        probing: this.#probed && { folder: this.#probed.folder, tsx: false },
        guard,
        timeoutMs: args.timeoutMs ?? bunfig.test.timeout ?? DEFAULT_TIMEOUT_MS,
        scratch: this.#scratch,
        hiddenVariables: Object.keys(own).map((name) => [name, this.#env[name] ?? null]),
        watchesNetwork: !request.rules?.permits || request.rules.alone,
      };
      const files = (isShared ? paths : [job.path]).map((path) => `.${sep}${relative(cwd, path)}`);
      const words = [
        `--config=${this.#writeConfig(job, childPreload)}`,
        '--reporter=junit',
        `--reporter-outfile=${report}`,
        ...args.options,
        ...(plain ? args.retries : []),
        ...(plain?.update ? ['--update-snapshots'] : []),
      ];
      return { args: ['test', ...words, ...files], env: { ...this.#env, ...own } };
    };
    const setting = { options: this.#options, setupFiles: this.#setupFiles, probed: this.#probed };
    const { facts, child } = await runInOwnProcess(
      setting,
      { command, program: install.program },
      request,
      signal,
    );
    const { ending } = facts;
    const cases = existsSync(report) ? readReport(readFileSync(report, 'utf8'), cwd) : undefined;
    discard(report);
    const hasExited = child.owned.child.exitCode !== null;
    if (ending.kind === 'hung' || child.hasLostEvents || !hasExited || (!cases && facts.tests.length > 0)) {
      const detail = `Bun ended without its report. ${child.owned.output()}`.trim();
      return ending.kind === 'finished'
        ? { ...facts, ending: { kind: 'crashed', step: 'hook', detail } }
        : facts;
    }
    // Bun writes no report for a file without tests.
    if (!cases && ending.kind !== 'finished' && child.owned.child.exitCode !== 0) return facts;
    const whole = {
      ...facts,
      ...withReport(facts, cases ?? [], root, isShared),
      ending: { kind: 'finished' as const },
      inputs: ending.kind === 'finished' ? facts.inputs : withWholeModules(facts.inputs),
    };
    // With a pattern for the names of tests, Bun fails a run in which none matches.
    return whole.tests.length > 0 && whole.tests.every(({ state }) => state === 'skipped')
      ? whole
      : withExitCode(whole, child);
  }

  /** Bun loads the preloads of its config before those of its command line, and Redproof's must come first. */
  #writeConfig(job: BunJob, childPreload: string): string {
    const { bunfig, preloads } = this.#config;
    const path = join(dirname(childPreload), 'bunfig.json');
    const preload = [writeJobPreload(this.#preload, job, childPreload), ...preloads, this.#lastPreload];
    const test = { ...bunfig.test, preload, ...(!job.plain && { retry: undefined }) };
    writeFileSync(path, JSON.stringify({ ...bunfig, test }));
    return path;
  }
}

/** For a run whose preload was not told of its end, and so never said which functions ran. */
function withWholeModules(inputs: CollectedFacts['inputs']): CollectedFacts['inputs'] {
  const observations = inputs.observations.map((seen) =>
    seen.kind === 'module' && seen.stamp ? { ...seen, stamp: { ...seen.stamp, probed: false } } : seen,
  );
  return { ...inputs, observations };
}
