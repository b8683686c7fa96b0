// Tries mutants against the test files that could notice them, and stores each result as it comes.
import type { Context } from '../../experiment/context.ts';
import type { Engine } from '../../experiment/engine.ts';
import type { RunLoop, Decided } from '../../experiment/run-loop.ts';
import { allEnded } from '../../experiment/slots.ts';
import type { TestedFile } from '../../experiment/tested-file.ts';
import { joined, Sealer } from '../../freshness/record/sealer.ts';
import type { TestFileState } from '../../freshness/results/project-snapshot.ts';
import { judgeMutant, type MutantVerdict } from '../../judge/mutant.ts';
import { isGreen } from '../../judge/mutant-reading.ts';
import { Notifier } from '../../model/notifier.ts';
import type { RunFacts } from '../../model/facts.ts';
import { NO_RECORD, type SealedRecord } from '../../model/record.ts';
import { orRefusal, Refusal } from '../../model/refusal.ts';
import type { Store } from '../../store/store.ts';
import type { CoverageIndex } from '../coverage.ts';
import type { MutantStore } from '../store.ts';
import type { Mutant, Source } from '../mutant.ts';
import { questionOf, redTestsOf } from './question.ts';
import { MutantQueue, spreadOverFunctions, type MutantJob, type OpenMutant } from './queue.ts';
import type { Statement } from '../statements.ts';
import { learnReach } from './reach-run.ts';
import { InstrumentedSource } from '../instrumented-source.ts';
import { isNoticed } from '../../model/noticed.ts';
import { untriedTestFiles } from '../verdict.ts';

export const ENDLESS_RULES = ['wait', 'skip'] as const;
/** What becomes of a runaway that no test kills. `wait` runs it under its test's own timeout. `skip` leaves it undecided. */
export type EndlessRule = (typeof ENDLESS_RULES)[number];

export const TRYING_MUTANTS = 'Trying mutants';
const MUTANTS_WORTH_A_SPARE = 20;

export interface SchedulerParts {
  context: Context;
  store: Store;
  engine: Engine;
  /** One for each core. The caller closes them. */
  loops: readonly RunLoop[];
  mutantStore: MutantStore;
  coverageIndex: CoverageIndex;
  sources: readonly Source[];
  isTestCode: (file: string) => boolean;
  endless: EndlessRule;
  /** The work may be cut short, so every function gets some of it first. */
  hasBudget: boolean;
}

export class MutantScheduler {
  /** Why test files could not be run at all. */
  readonly refusals = new Map<TestFileState, Refusal>();
  /** How many mutants were run. */
  executed = 0;
  readonly #parts: SchedulerParts;
  readonly #instrumented: Map<string, InstrumentedSource>;
  readonly #sealer: Sealer;
  /** This map and the next are keyed by test file. */
  readonly #testedFiles = new Map<string, TestedFile>();
  readonly #firstRuns = new Map<string, RunFacts>();
  /** The key of the test file that each loop ran last. */
  readonly #lastFileOf = new Map<RunLoop, string>();
  readonly #records = new WeakMap<SealedRecord, SealedRecord>();
  readonly #queue = new MutantQueue();
  /** The source files whose switches made an unmutated run fail. */
  readonly #switchesFailed = new Set<string>();
  readonly #queueChanged = new Notifier();
  readonly #progress = { activity: TRYING_MUTANTS, done: 0, total: 0 };
  /** How many mutants have been handed to the queue. */
  #queued = 0;
  #failed = false;

  constructor(parts: SchedulerParts) {
    this.#parts = parts;
    this.#sealer = new Sealer(parts.context, parts.store.memory);
    this.#instrumented = InstrumentedSource.of(parts.sources);
  }

  /**
   * First learns which tests reach the mutants and statements. Then tries each mutant until a test file
   * notices it or none is left.
   */
  async run(mutants: readonly Mutant[], statements: readonly Statement[]): Promise<void> {
    const { context, coverageIndex, mutantStore, loops, hasBudget, endless } = this.#parts;
    const onEachCore = (work: (loop: RunLoop) => Promise<void>): Promise<unknown> =>
      allEnded(loops.map((loop) => work(loop).catch((error: unknown) => this.#fail(error))));
    const needProbeRun = [
      ...new Set([
        ...mutants.flatMap((mutant) => coverageIndex.of(mutant).needProbeRun),
        ...statements.flatMap((statement) => coverageIndex.ofStatement(statement).needProbeRun),
      ]),
    ];
    // A core without a file to probe starts its worker meanwhile.
    const [first] = needProbeRun;
    if (first && needProbeRun.length < loops.length && mutants.length >= MUTANTS_WORTH_A_SPARE)
      await this.#startSpares(first);
    const progress = { activity: 'Finding which tests reach what', done: 0, total: needProbeRun.length };
    await onEachCore(async (loop) => {
      for (let next = needProbeRun.shift(); next && !this.#failed; next = needProbeRun.shift()) {
        await this.#learnReach(next, loop);
        context.onProgress({ ...progress, done: ++progress.done });
      }
    });
    const open = mutants
      .map((mutant): OpenMutant => {
        const untried = untriedTestFiles(mutant, coverageIndex.of(mutant).coverages, mutantStore);
        return { mutant, untried, unconfirmed: [] };
      })
      .filter(({ untried }) => untried.length > 0);
    this.#progress.total = open.length;
    // Waiting out a runaway ends a batch, and must not use up the budget before the next one.
    for (const batch of hasBudget && endless === 'skip' ? spreadOverFunctions(open) : [open]) {
      for (const one of batch) this.#queue.advance(one);
      this.#queued += batch.length;
      await onEachCore((loop) => this.#runQueuedJobs(loop));
    }
  }

  async #startSpares({ launchFiles, workspace, project, file }: TestFileState): Promise<void> {
    const { engine, loops } = this.#parts;
    // The run with probes meets the same refusal, and reports it.
    const session = await orRefusal(engine.session(launchFiles.workspace, launchFiles.launch));
    const count = Math.min(loops.length, launchFiles.workspace.jobs ?? Infinity);
    if (!(session instanceof Refusal)) session.spare?.({ workspace, project, file }, count);
  }

  async #learnReach(fileState: TestFileState, loop: RunLoop): Promise<void> {
    const learnt = await this.#inSlot(fileState, loop, (file) =>
      learnReach(file, [...this.#instrumented.values()], loop),
    );
    if (learnt instanceof Refusal) return void this.refusals.set(fileState, learnt);
    this.#firstRuns.set(fileState.key, learnt.run);
    this.#parts.mutantStore.keepReach(fileState, learnt.reach, this.#sealer.seal(learnt.run));
  }

  async #runQueuedJobs(loop: RunLoop): Promise<void> {
    while (this.#progress.done < this.#queued && !this.#failed) {
      const first =
        this.#queue.takeFor(this.#lastFileOf.get(loop)) ??
        this.#queue.take(new Set(this.#lastFileOf.values()));
      if (!first) {
        await this.#queueChanged.next();
        continue;
      }
      const { fileState, reach } = first.coverage;
      const refusal = await this.#inSlot(fileState, loop, async (file) => {
        file.baseline = reach;
        file.usesOutsideState ||= reach.leavesTraces;
        for (
          let job: MutantJob | undefined = first;
          job && !this.#failed;
          job = this.#queue.takeFor(fileState.key)
        )
          await this.#start(job, file, loop);
        await loop.finish();
      });
      if (refusal) this.#recordVerdict(first, refusal);
    }
  }

  #start(job: MutantJob, file: TestedFile, loop: RunLoop): Promise<void> {
    const { context, isTestCode } = this.#parts;
    const source = job.open.mutant.file;
    const question = questionOf(
      { ...job, mutant: job.open.mutant },
      {
        instrumented: this.#instrumented.get(source) as InstrumentedSource,
        session: file.target.session,
        assertionErrors: context.settings.assertionErrors,
        isTestCode,
        isolate: context.isolate,
        switchesFailed: this.#switchesFailed.has(source),
      },
    );
    return loop.start(
      file,
      (runs) => judgeMutant(question, runs),
      (result) => this.#recordVerdict(job, result),
    );
  }

  /** Stores one job's result, and queues the mutant's next job unless this test file noticed the mutant. */
  #recordVerdict({ open, coverage }: MutantJob, result: Decided<MutantVerdict> | Refusal): void {
    const { mutantStore, context, endless } = this.#parts;
    // A run that ended because of an abort says nothing about the project, so its result is not stored.
    context.signal.throwIfAborted();
    const { verdict, runs }: Decided<MutantVerdict> =
      result instanceof Refusal
        ? { verdict: { kind: 'error', code: 'cannot-run', detail: result.message }, runs: [] }
        : result;
    const facts = runs.map((run) => run.facts);
    const switchedControl = runs.findLast(
      ({ plan }) => plan.purpose === 'control' && plan.variant.length > 0,
    );
    if (switchedControl && !isGreen(switchedControl.facts, redTestsOf(coverage)))
      this.#switchesFailed.add(open.mutant.file);

    const waits = verdict.kind === 'error' && verdict.code === 'runaway' && endless === 'wait';
    if (verdict.kind === 'unconfirmed') open.unconfirmed.push({ coverage, way: verdict.next });
    else if (waits) open.unconfirmed.push({ coverage, way: 'fresh', waits });
    else
      mutantStore.keepFileResult(
        open.mutant,
        coverage.fileState,
        verdict,
        this.#recordOf(open.mutant, coverage.fileState, facts),
      );
    if (verdict.kind === 'killed') this.#queue.noteKill(open.mutant, coverage);
    if (isNoticed(verdict.kind) || !this.#queue.advance(open)) {
      this.executed = ++this.#progress.done;
      context.onProgress({ ...this.#progress });
    }
    this.#queueChanged.notify();
  }

  #recordOf(
    { file, innerFunctions }: Mutant,
    fileState: TestFileState,
    runs: readonly RunFacts[],
  ): SealedRecord {
    const first = this.#firstRuns.get(fileState.key) ?? runs.find(({ ending }) => ending.kind === 'finished');
    const unmutated = this.#parts.mutantStore.reachOf(fileState)?.record;
    if (!first || !unmutated || runs.length === 0) return NO_RECORD;
    this.#firstRuns.set(fileState.key, first);
    // A switch holds a copy without probes of the functions in its site, so count all of those as executed.
    const copied = {
      kind: 'functions' as const,
      digest: this.#instrumented.get(file)?.source.digest ?? '',
      indexes: innerFunctions,
    };
    const sealed = this.#sealer.seal(first, [
      ...runs,
      { ...first, inputs: { ...first.inputs, observations: [copied] } },
    ]);
    const record = this.#records.get(sealed) ?? joined([sealed, unmutated]);
    this.#records.set(sealed, record);
    return record;
  }

  /** Gives a `Refusal` if the file's workspace does not load, or a run outside an experiment cannot be made. */
  async #inSlot<T>(
    fileState: TestFileState,
    loop: RunLoop,
    work: (file: TestedFile) => Promise<T>,
  ): Promise<T | Refusal> {
    const { context, engine } = this.#parts;
    const { key, launchFiles, workspace, project, file } = fileState;
    this.#lastFileOf.set(loop, key);
    const inSession = async (): Promise<T> => {
      const session = await engine.session(launchFiles.workspace, launchFiles.launch);
      const tested = this.#testedFiles.get(key) ?? {
        target: {
          file: { workspace, project, file },
          workspace: launchFiles.workspace,
          launch: launchFiles.launch,
          session,
        },
      };
      this.#testedFiles.set(key, tested);
      return context.slots.take(launchFiles.workspace, () => work(tested));
    };
    const outcome = await orRefusal(inSession());
    context.signal.throwIfAborted();
    return outcome;
  }

  #fail(error: unknown): never {
    this.#failed = true;
    this.#queueChanged.notify();
    throw error;
  }
}
