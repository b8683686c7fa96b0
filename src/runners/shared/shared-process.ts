// Where a runner puts several test files in one process, each file's facts are a part of that one run.
import { join, resolve } from 'node:path';
import type { RunFacts } from '../../model/facts.ts';
import { sameTest, type TestName } from '../../model/identity.ts';
import type { TestPatterns } from '../../model/record.ts';
import { fileDigest } from '../../project/digests.ts';
import type { RunRequest } from '../contract.ts';

type Run = (request: RunRequest, signal: AbortSignal) => Promise<RunFacts>;

export interface SharedFiles {
  root: string;
  /** The patterns that choose the files. A file that joins them may change the result of any other. */
  patterns: readonly TestPatterns[];
  /** Runs all the files. Each test's name begins with the absolute path of its file. */
  runAll: Run;
  /** Runs the requested file and no other. */
  runAlone: Run;
}

/** Whether a request is for a plain run of the code on disk, which can serve other files too. */
export function isShareable({ plain, variant }: RunRequest): boolean {
  return plain !== undefined && variant.length === 0;
}

/** The caller makes one run at a time. */
export class SharedProcess {
  readonly #files: SharedFiles;
  /** The last plain run, with the files that have had their part of it. */
  #plain: { facts: Promise<RunFacts>; served: Set<string> } | undefined;
  #mayBeEdited = false;

  constructor(files: SharedFiles) {
    this.#files = files;
  }

  /** A plain run serves other files too, so only `sessionSignal` ends it. */
  async run(request: RunRequest, signal: AbortSignal, sessionSignal: AbortSignal): Promise<RunFacts> {
    const { root, runAll, runAlone } = this.#files;
    if (request.matching !== undefined) return runAlone(request, signal);
    const path = join(root, request.file.file);
    const inFile = (test: TestName): TestName => ({ ...test, name: [path, ...test.name] });
    const { upTo, skip, plain } = request;
    // A run of all files would also write the snapshots of those that were not asked for.
    if (plain?.update) await runAlone(request, signal);
    const asked = {
      ...request,
      plain: plain && { update: false },
      // A failure in another file must not end the run.
      bail: undefined,
      upTo: upTo && inFile(upTo),
      skip: skip?.map(inFile),
    };
    if (!isShareable(request)) return this.#partOf(await runAll(asked, signal), request, path);

    const mayBeEdited = this.#mayBeEdited;
    this.#mayBeEdited = false;
    if (mayBeEdited && this.#plain && this.#isEdited(await this.#plain.facts)) this.#plain = undefined;
    if (!this.#plain || this.#plain.served.has(path))
      this.#plain = { facts: runAll(asked, sessionSignal), served: new Set() };
    this.#plain.served.add(path);
    return this.#partOf(await this.#plain.facts, request, path);
  }

  /** Has the last plain run compared with the disk before it serves another file. */
  expectEdits(): void {
    this.#mayBeEdited = true;
  }

  #isEdited({ inputs }: RunFacts): boolean {
    return inputs.observations.some((seen) => {
      if (seen.kind !== 'module' && seen.kind !== 'file') return false;
      const digest = seen.kind === 'module' ? seen.stamp?.digest : seen.digest;
      return digest !== undefined && digest !== fileDigest(resolve(this.#files.root, seen.path));
    });
  }

  #partOf(all: RunFacts, { file }: RunRequest, path: string): RunFacts {
    const { root, patterns } = this.#files;
    const own = all.tests
      .filter(({ name }) => name[0] === path)
      .map((test) => ({ ...test, name: test.name.slice(1) }));
    // A test that is named after the file stands in for a file that declares none, or does not load.
    const standIn = own.find(
      ({ name }) => name.length === 1 && resolve(root, file.workspace, ...name) === path,
    );
    const loadErrors = (standIn?.errors ?? []).map((error) => ({ ...error, phase: 'load' as const }));
    const refusedIn = all.refusedIn && { ...all.refusedIn, name: all.refusedIn.name.slice(1) };
    const tests = own.filter((test) => test !== standIn);
    // What another file's tests execute may decide this file's results.
    const elsewhere = all.tests.flatMap(({ name, reached }) => (name[0] === path ? [] : reached));
    const collected = patterns.map((one) => ({ kind: 'collected' as const, patterns: one }));
    return {
      ...all,
      file,
      inputs: { ...all.inputs, observations: [...all.inputs.observations, ...collected] },
      tests,
      errors: [...loadErrors, ...all.errors],
      reachedOutsideTests: [...new Set([...(all.reachedOutsideTests ?? []), ...elsewhere])],
      refusedIn: refusedIn && tests.some((test) => sameTest(test, refusedIn)) ? refusedIn : undefined,
    };
  }
}
