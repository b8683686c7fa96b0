// Runs the test files that a change added or edited, and judges each of their changed tests.
import type { Context } from '../experiment/context.ts';
import type { WorkerPool } from '../experiment/worker-pool.ts';
import type { ChangedFile } from '../fixes/change/changed-files.ts';
import { changedTests } from '../fixes/change/changed-tests.ts';
import { testKey, type TestName } from '../model/identity.ts';
import { clipReason } from '../model/reason.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { scriptOf } from '../source/nodes.ts';
import type { LoadedSources } from './loaded-sources.ts';
import type { WeakenedFile } from './old-tests.ts';
import { ProbedFile } from './probed-file.ts';
import { changedTestReason } from './reasons.ts';
import type { ChangedTest } from './result.ts';
import { onlyAddsTests, type TestEdits } from './test-edits.ts';
import { TestTrials } from './test-trials.ts';

/** How many mutants a file gets before the next file has its turn. */
const MUTANTS_A_TURN = 8;
/** Where a test runs in several ways, the first of these states that any way gives is its state. */
const PRECEDENCE: readonly ChangedTest['state'][] = ['kills', 'unknown', 'kills-nothing'];

interface EditedFile {
  changed: ChangedFile;
  /** One for each way in which the file is run. */
  probed: ProbedFile[];
  trials?: TestTrials[];
  refusal?: Refusal;
}

export class EditedTests {
  readonly edits: TestEdits;
  readonly #context: Context;
  readonly #pool: WorkerPool;
  readonly #isTestCode: (file: string) => boolean;
  readonly #files: EditedFile[];

  constructor(context: Context, pool: WorkerPool, edits: TestEdits, isTestCode: (file: string) => boolean) {
    this.edits = edits;
    this.#context = context;
    this.#pool = pool;
    this.#isTestCode = isTestCode;
    this.#files = edits.edited.map((changed) => ({ changed, probed: [] }));
  }

  get files(): ProbedFile[] {
    return this.#files.flatMap(({ probed }) => probed);
  }

  /** Runs each file once, to learn its tests and what it loads. */
  async run(): Promise<void> {
    const { engine } = this.#pool;
    const parts = { context: this.#context, engine, isTestCode: this.#isTestCode };
    await this.#pool.forEach(this.#files, (file, loop) =>
      this.#noteRefusal(file, async () => {
        for (const target of await engine.targets(file.changed.file))
          file.probed.push(await ProbedFile.run(parts, target, loop));
      }),
    );
  }

  /** The test files whose old versions may have killed what the present ones do not. Known after `run`. */
  weakenedFiles(): WeakenedFile[] {
    const { removed, withChangedSupport } = this.edits;
    const edited = this.#files.flatMap(({ changed, probed }): WeakenedFile[] => {
      const file = changed.renamedFrom ?? changed.file;
      const testsNow = probed.flatMap(({ first }) => first.tests);
      if (withChangedSupport.has(changed.file)) return changed.oldText === undefined ? [] : [{ file }];
      return onlyAddsTests(changed, testsNow) ? [] : [{ file, edit: { changed, testsNow } }];
    });
    const others = [...withChangedSupport].filter(
      (file) => !this.#files.some(({ changed }) => changed.file === file),
    );
    return [
      ...edited,
      ...[...removed].map((file) => ({ file, isRemoved: true })),
      ...others.map((file) => ({ file })),
    ];
  }

  /** A global set-up may hold a port or a database that the old tests need too. */
  async releaseGlobalSetUp(): Promise<void> {
    if (this.files.some(({ hadGlobalSetUp }) => hadGlobalSetUp)) await this.#pool.close();
  }

  /** Settles which tests were added or edited. `oldNamesIn` gives the tests that a file had before. */
  async plan(loaded: LoadedSources, oldNamesIn: (file: string) => TestName[] | undefined): Promise<void> {
    for (const file of this.#files) {
      const { file: name, renamedFrom, oldText, newText = '' } = file.changed;
      const script = scriptOf(name, newText);
      const edit = { script, oldText: oldText ?? '', newText, supportChanged: false };
      file.trials = [];
      for (const probed of file.probed) {
        const { tests } = probed.first;
        const changed =
          oldText === undefined
            ? tests
            : await changedTests(tests, edit, async () => oldNamesIn(renamedFrom ?? name));
        file.trials.push(new TestTrials(probed, script, changed, loaded));
      }
    }
  }

  /** Gives the files turns until every test has its verdict. After `until` has aborted, no further round begins. */
  async advance(until: AbortSignal): Promise<void> {
    const openOf = ({ trials = [], refusal }: EditedFile): TestTrials[] =>
      refusal ? [] : trials.filter(({ isDone }) => !isDone);
    while (!until.aborted && this.#files.some((file) => openOf(file).length > 0)) {
      await this.#pool.forEach(this.#files, (file, loop) =>
        this.#noteRefusal(file, async () => {
          for (const trials of until.aborted ? [] : openOf(file)) await trials.advance(loop, MUTANTS_A_TURN);
        }),
      );
    }
  }

  /** A file whose tests are not known stands as one test with the name `[]`. */
  results(): ChangedTest[] {
    return this.#files.flatMap(({ changed: { file }, trials, refusal }) => {
      const why = refusal
        ? { reasonCode: 'cannot-run' as const, reason: clipReason(refusal.message) }
        : { reasonCode: 'budget' as const, reason: changedTestReason('budget', 0) };
      if (!trials || (refusal && trials.length === 0))
        return [{ file, name: [], occurrence: 1, state: 'unknown' as const, ...why }];
      const best = new Map<string, ChangedTest>();
      for (const test of trials.flatMap((one) => one.results())) {
        const known = best.get(testKey(test));
        if (!known || rankOf(test) < rankOf(known))
          best.set(testKey(test), test.reasonCode === 'budget' ? { ...test, ...why } : test);
      }
      return [...best.values()];
    });
  }

  async #noteRefusal(file: EditedFile, work: () => Promise<void>): Promise<void> {
    const refusal = await orRefusal(work());
    this.#context.signal.throwIfAborted();
    if (refusal instanceof Refusal) file.refusal = refusal;
  }
}

function rankOf({ state, reasonCode }: ChangedTest): number {
  return reasonCode === 'assertion' ? -1 : PRECEDENCE.indexOf(state);
}
