// Under `--test-isolation=none` all test files run in one process, and each one's facts are a part of that run.
import { join, resolve } from 'node:path';
import type { RunFacts } from '../../model/facts.ts';
import { sameTest, type TestName } from '../../model/identity.ts';
import type { RunRequest } from '../contract.ts';

type RunAll = (request: RunRequest, signal: AbortSignal) => Promise<RunFacts>;

/** In the run of all files, a test's name begins with the absolute path of its file. */
export class SharedProcess {
  readonly #root: string;
  readonly #folder: string;
  readonly #runAll: RunAll;
  /** The last plain run, with the files that have had their part of it. */
  #plain: { facts: Promise<RunFacts>; update: boolean; served: Set<string> } | undefined;

  constructor(root: string, folder: string, runAll: RunAll) {
    this.#root = root;
    this.#folder = folder;
    this.#runAll = runAll;
  }

  /** A plain run serves other files too, so only `sessionSignal` ends it. */
  async run(request: RunRequest, signal: AbortSignal, sessionSignal: AbortSignal): Promise<RunFacts> {
    const path = join(this.#root, request.file.file);
    const inFile = (test: TestName): TestName => ({ ...test, name: [path, ...test.name] });
    const { upTo, skip, plain, variant } = request;
    // A failure in another file must not end the run.
    const asked = { ...request, bail: undefined, upTo: upTo && inFile(upTo), skip: skip?.map(inFile) };
    if (!plain || variant.length > 0) return this.#partOf(await this.#runAll(asked, signal), request, path);

    if (!this.#plain || this.#plain.served.has(path) || this.#plain.update !== plain.update)
      this.#plain = { facts: this.#runAll(asked, sessionSignal), update: plain.update, served: new Set() };
    this.#plain.served.add(path);
    return this.#partOf(await this.#plain.facts, request, path);
  }

  /** Keeps a plain run that was made before an edit from serving any more files. */
  forget(): void {
    this.#plain = undefined;
  }

  #partOf(all: RunFacts, { file }: RunRequest, path: string): RunFacts {
    const own = all.tests
      .filter(({ name }) => name[0] === path)
      .map((test) => ({ ...test, name: test.name.slice(1) }));
    // Node stands a test that is named after the file in for a file that declares none, or does not load.
    const standIn = own.find(({ name }) => name.length === 1 && resolve(this.#folder, ...name) === path);
    const loadErrors = (standIn?.errors ?? []).map((error) => ({ ...error, phase: 'load' as const }));
    const refusedIn = all.refusedIn && { ...all.refusedIn, name: all.refusedIn.name.slice(1) };
    const tests = own.filter((test) => test !== standIn);
    // What another file's tests execute may decide this file's results.
    const elsewhere = all.tests.flatMap(({ name, reached }) => (name[0] === path ? [] : reached));
    return {
      ...all,
      file,
      tests,
      errors: [...loadErrors, ...all.errors],
      reachedOutsideTests: [...new Set([...(all.reachedOutsideTests ?? []), ...elsewhere])],
      refusedIn: refusedIn && tests.some((test) => sameTest(test, refusedIn)) ? refusedIn : undefined,
    };
  }
}
