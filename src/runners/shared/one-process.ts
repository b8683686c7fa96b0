// Mocha and Bun run all test files in one process. Redproof runs each alone, so that an edit reruns only the
// files that it concerns, and takes a file's part of a run of all files where the two differ.
import pLimit, { type LimitFunction } from 'p-limit';
import type { RunFacts } from '../../model/facts.ts';
import { testKey, type TestFile } from '../../model/identity.ts';
import type { TestPatterns } from '../../model/record.ts';
import { madeUp } from '../../runtime/errors.ts';
import type { RunRequest } from '../contract.ts';
import type { CollectedFacts } from './collector.ts';
import { SharedProcess } from './shared-process.ts';

type Run = (request: RunRequest) => Promise<CollectedFacts>;

export interface OneProcessOptions {
  root: string;
  files: readonly TestFile[];
  patterns: readonly TestPatterns[];
  /** Aborts when the session ends. */
  closing: AbortSignal;
  /** Runs all the files. Each test's name begins with the absolute path of its file. */
  runAll(request: RunRequest, signal: AbortSignal): Promise<RunFacts>;
  /** A cheaper plain run of one file, which counts only if the run of all files agrees with it. */
  runQuickly?: Run;
}

export class OneProcess {
  readonly #options: OneProcessOptions;
  readonly #shared: SharedProcess;
  /** The runner keeps its files apart, so runs that no guard watches take turns. */
  readonly #turn: LimitFunction = pLimit(1);
  /** The files whose unmutated tests pass only beside the others. Their experiments run all files. */
  readonly #dependent = new Set<string>();
  /** The last plain run of all files, by file, with the files that have been compared with it. */
  #together:
    | { parts: Map<string, RunFacts>; compared: Set<string>; broken?: string[]; failsOnlyTogether?: boolean }
    | undefined;

  constructor(options: OneProcessOptions) {
    this.#options = options;
    const runAll: OneProcessOptions['runAll'] = (request, signal) => options.runAll(request, signal);
    this.#shared = new SharedProcess({ ...options, runAll, runAlone: runAll });
  }

  /** `runAlone` runs a file and no other. `signal` ends the run. */
  run(request: RunRequest, runAlone: Run, signal: AbortSignal): Promise<RunFacts> {
    const run = (): Promise<RunFacts> => {
      if (this.#options.files.length < 2 || request.matching !== undefined) return runAlone(request);
      if (!request.plain) return this.#experiment(request, runAlone, signal);
      return this.#plain(request, runAlone);
    };
    return request.rules ? run() : this.#turn(run);
  }

  expectEdits(): void {
    this.#together = undefined;
    this.#dependent.clear();
  }

  async #experiment(request: RunRequest, runAlone: Run, signal: AbortSignal): Promise<RunFacts> {
    const { file } = request.file;
    const withOthers = (): Promise<RunFacts> => this.#shared.run(request, signal, signal);
    if (this.#dependent.has(file)) return withOthers();
    const alone = await runAlone(request);
    if (request.guard !== 'baseline' || alone.ending.kind !== 'finished' || faultsIn(alone) === 0)
      return alone;
    const together = await withOthers();
    if (together.ending.kind !== 'finished' || faultsIn(together) >= faultsIn(alone)) return alone;
    this.#dependent.add(file);
    return together;
  }

  async #plain(request: RunRequest, runAlone: Run): Promise<RunFacts> {
    const { update, withOthers } = request.plain ?? {};
    // The run of all files comes first, as it does by hand. It writes no snapshots, so an update must precede it.
    if (withOthers && !update) {
      const together = await this.#partOf(request);
      if (await this.#failsOnlyTogether(request, runAlone)) return together;
      const quick = isSound(together) ? await this.#options.runQuickly?.(request) : undefined;
      if (quick && !quick.abandoned && isSound(quick) && !differ(quick, together)) return quick;
      return truerOf(await runAlone(request), together);
    }
    const alone = await runAlone(request);
    if (!withOthers && !alone.affectsOthers) return alone;
    if (update) this.#together = undefined;
    const together = await this.#partOf(request);
    if (await this.#failsOnlyTogether(request, runAlone)) return together;
    const broken = withOthers ? [] : await this.#brokenFiles(request, runAlone);
    const others = broken.filter((file) => file !== request.file.file);
    if (others.length === 0) return truerOf(alone, together);
    const message = `This file leaves something in its process, and the tests of ${others.join(', ')} fail when all files share one, though not alone. Run \`redproof run --all\` to see those failures.`;
    return { ...together, errors: [...together.errors, madeUp('unknown', 'unhandled', message)] };
  }

  /** A file that asks again gets a new run. */
  async #partOf(request: RunRequest): Promise<RunFacts> {
    const { files, closing } = this.#options;
    const { file } = request.file;
    if (!this.#together || this.#together.compared.has(file)) {
      const parts = new Map<string, RunFacts>();
      for (const one of files) {
        const asked = { ...request, file: one, plain: { update: false } };
        parts.set(one.file, await this.#shared.run(asked, closing, closing));
      }
      this.#together = { parts, compared: new Set() };
    }
    this.#together.compared.add(file);
    return this.#together.parts.get(file) as RunFacts;
  }

  /** Whether the last run of all files failed outside any test, and no file does so alone. Every file then shares that failure. */
  async #failsOnlyTogether(request: RunRequest, runAlone: Run): Promise<boolean> {
    const together = this.#together;
    if (!together || together.failsOnlyTogether !== undefined) return !!together?.failsOnlyTogether;
    const parts = [...together.parts.values()];
    together.failsOnlyTogether = false;
    if (!parts.every(failsOutsideTests)) return false;
    for (const { file } of parts) {
      if (failsOutsideTests(await runAlone({ ...request, file, plain: { update: false } }))) return false;
    }
    return (together.failsOnlyTogether = true);
  }

  /** The files that have more failures in the last run of all files than they have alone. */
  async #brokenFiles(request: RunRequest, runAlone: Run): Promise<string[]> {
    const together = this.#together;
    if (!together || together.broken) return together?.broken ?? [];
    const broken: string[] = [];
    for (const [file, part] of together.parts) {
      if (file === request.file.file || faultsIn(part) === 0) continue;
      const alone = await runAlone({ ...request, file: part.file, plain: { update: false } });
      if (faultsIn(alone) < faultsIn(part)) broken.push(file);
    }
    return (together.broken = broken);
  }
}

/** The run alone has the narrower record, so it serves unless the plain runner's answer is another. */
function truerOf(alone: RunFacts, together: RunFacts): RunFacts {
  // A file that ends the shared process says so itself. Those that come after it have not had their turn.
  return !wasCutShort(together) && differ(alone, together) ? together : alone;
}

/** Whether the process ended early, and not in a test of this file. */
function wasCutShort({ ending, tests }: RunFacts): boolean {
  return ending.kind !== 'finished' && !tests.some(({ state }) => state === 'interrupted');
}

function failsOutsideTests(facts: RunFacts): boolean {
  return facts.errors.length > 0 || wasCutShort(facts);
}

function differ(a: RunFacts, b: RunFacts): boolean {
  const [first, second] = [a, b].map(({ tests, errors }) =>
    JSON.stringify([
      errors.some(({ phase }) => phase === 'load'),
      tests.map((test) => [testKey(test), test.state, test.errors.length > 0]),
    ]),
  );
  return first !== second;
}

function isSound(facts: RunFacts): boolean {
  return facts.ending.kind === 'finished' && facts.errors.length === 0 && faultsIn(facts) === 0;
}

/** How many tests have failed. A file that does not load is worse than any number of them. */
function faultsIn({ tests, errors }: RunFacts): number {
  if (errors.some(({ phase }) => phase === 'load')) return Infinity;
  return tests.filter((test) => test.errors.length > 0 || test.state === 'interrupted').length;
}
