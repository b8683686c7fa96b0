// Runs the tests as they were before a change on the present source, to find the kills that the change lost.
import type { Context } from '../experiment/context.ts';
import { WorkerPool } from '../experiment/worker-pool.ts';
import { Arms } from '../fixes/arms/arms.ts';
import type { Change } from '../fixes/change/change.ts';
import type { ChangedFile } from '../fixes/change/changed-files.ts';
import { editsIn } from '../fixes/change/changed-tests.ts';
import type { TestFacts } from '../model/facts.ts';
import { among, type TestName } from '../model/identity.ts';
import { reachOfMutant } from '../mutants/coverage.ts';
import { linesOf } from '../mutants/mutate.ts';
import type { Mutant } from '../mutants/mutant.ts';
import type { TestFileReach } from '../mutants/store.ts';
import { scriptOf } from '../source/nodes.ts';
import type { LoadedSources } from './loaded-sources.ts';
import { ProbedFile } from './probed-file.ts';
import type { LostKill } from './result.ts';
import { callCount, hasOtherImports } from './test-code.ts';

/** A test file that may have become weaker. */
export interface WeakenedFile {
  /** Its name before the change. */
  file: string;
  isRemoved?: boolean;
  /** Given if only the file's own text changed: that edit, and the tests that the file has now. */
  edit?: { changed: ChangedFile; testsNow: readonly TestFacts[] };
}

interface OldFile {
  probed: ProbedFile;
  weakened: WeakenedFile;
  reach?: TestFileReach;
  /** The mutants that one of the file's weakened tests could kill. */
  mutants: Set<Mutant>;
}

export class OldTests {
  readonly lostKills: LostKill[] = [];
  /** How many survivors were tried on the old tests and gave no verdict. */
  undecided = 0;
  readonly #context: Context;
  readonly #isTestCode: (file: string) => boolean;
  readonly #files: OldFile[] = [];
  #arms: Arms | undefined;
  #pool: WorkerPool | undefined;

  constructor(context: Context, isTestCode: (file: string) => boolean) {
    this.#context = context;
    this.#isTestCode = isTestCode;
  }

  get files(): ProbedFile[] {
    return this.#files.map(({ probed }) => probed);
  }

  /** The mutants that an edited, skipped or deleted test may have killed. Known after `trace`. */
  get candidates(): Mutant[] {
    return [...new Set(this.#files.flatMap(({ mutants }) => [...mutants]))];
  }

  /** The files that were removed or have lost calls, and in which an old test fails on the present source. */
  get redFiles(): string[] {
    const red = this.#files.filter((old) => hasLostCalls(old.weakened) && isRed(old));
    return [...new Set(red.map(({ weakened }) => weakened.file))].toSorted();
  }

  /** Checks out the old test code beside the present `product`, and runs each file once. */
  async run(change: Change, product: readonly ChangedFile[], files: readonly WeakenedFile[]): Promise<void> {
    this.#arms = await Arms.open(this.#context, change.repository);
    const arm = await this.#arms.build({ name: 'old', commit: change.base, overlay: product });
    const pool = (this.#pool = new WorkerPool(this.#context, { ...arm.engine.options, acceptsOld: false }));
    const parts = { context: this.#context, engine: pool.engine, isTestCode: this.#isTestCode };
    await pool.forEach(files, async (weakened, loop) => {
      for (const target of await pool.engine.targets(weakened.file))
        this.#files.push({ probed: await ProbedFile.run(parts, target, loop), weakened, mutants: new Set() });
    });
  }

  /** Undefined if the file was not run, or did not load. */
  namesIn(file: string): TestName[] | undefined {
    const names = this.files.flatMap((probed) => (probed.file === file ? probed.first.tests : []));
    return names.length > 0 ? names : undefined;
  }

  async trace({ instrumented, mutants }: LoadedSources): Promise<void> {
    await this.#pool?.forEach(this.#files, async (old, loop) => {
      const weakened = weakenedTests(old).filter(({ state }) => state === 'passed');
      if (weakened.length === 0) return;
      const reach = (old.reach = await old.probed.trace(instrumented, loop));
      const isWeakened = reach.tests.map(among(weakened));
      const executing = new Set(mutants.flatMap((mutant) => reachOfMutant(mutant, reach)?.reached ?? []));
      // A test that executes no mutant may assert on what an earlier test computed.
      const last = isWeakened.findLastIndex((is, at) => is && !executing.has(at));
      const couldKill = (mutant: Mutant): boolean =>
        !!reachOfMutant(mutant, reach)?.infected.some((at) => isWeakened[at] || at < last);
      if (reach.broken === undefined) old.mutants = new Set(mutants.filter(couldKill));
    });
    if (this.files.some(({ hadGlobalSetUp }) => hadGlobalSetUp)) await this.#pool?.close();
  }

  /** Tries on the old tests the candidates that no test kills now. */
  async tryAll(survivors: readonly Mutant[], { instrumented }: LoadedSources): Promise<void> {
    await this.#pool?.forEach(survivors, async (mutant, loop) => {
      let isDecided = true;
      for (const { probed, reach, mutants } of this.#files) {
        if (!reach || !mutants.has(mutant)) continue;
        const passing = reach.tests.flatMap(({ state }, index) => (state === 'passed' ? [index] : []));
        const result = await probed.judge(mutant, reach, passing, loop);
        isDecided &&= result.kind === 'passed';
        if (result.kind !== 'killed' && result.kind !== 'timeout') continue;
        const { id, file, line, column, old, text } = mutant;
        const lines = linesOf(mutant, instrumented.get(file)?.source.text ?? '');
        const test = { file: probed.file, name: result.test?.name ?? [] };
        this.lostKills.push({ id, file, line, column, old, new: text, lines, test });
        return;
      }
      if (!isDecided) this.undecided++;
    });
  }

  /** Makes the paths in a message relative to the root. */
  withoutPaths(text: string): string {
    return this.#arms?.withoutPaths(text) ?? text;
  }

  async close(): Promise<void> {
    await this.#pool?.close();
    await this.#arms?.close();
  }
}

/** The old tests that were edited or no longer pass. After an edit outside any test, such as of a hook, all are. */
function weakenedTests({ probed: { first }, weakened: { file, edit } }: OldFile): TestFacts[] {
  if (!edit) return first.tests;
  const { oldText = '', newText = '' } = edit.changed;
  const now = { script: scriptOf(edit.changed.file, newText), oldText, newText };
  const before = { script: scriptOf(file, oldText), oldText: newText, newText: oldText };
  const [forward, backward] = [editsIn(edit.testsNow, now), editsIn(first.tests, before)];
  // Each side answers for the lines that only it has.
  const hasEditsOutsideTests = [forward, backward].some(({ changes, liesInTests }) =>
    changes.some((change) => change.added.length > 0 && !liesInTests(change)),
  );
  if (hasEditsOutsideTests || (before.script && now.script && hasOtherImports(before.script, now.script)))
    return first.tests;
  const passesNow = among(edit.testsNow.filter(({ state }) => state === 'passed'));
  return first.tests.filter((test) => backward.edited.has(test) || !passesNow(test));
}

function hasLostCalls({ file, isRemoved = false, edit }: WeakenedFile): boolean {
  if (!edit) return isRemoved;
  const { changed } = edit;
  return callCount(scriptOf(changed.file, changed.newText)) < callCount(scriptOf(file, changed.oldText));
}

function isRed(old: OldFile): boolean {
  const hasLoadError = old.probed.first.errors.some(({ phase }) => phase === 'load');
  return hasLoadError || weakenedTests(old).some(({ state }) => state === 'failed');
}
