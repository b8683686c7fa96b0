// Tries mutants against the test files that could notice them, and stores each result as it comes.
import type { Context } from '../experiment/context.ts';
import type { Engine } from '../experiment/engine.ts';
import { RunLoop, type Decided } from '../experiment/run-loop.ts';
import { allEnded } from '../experiment/slots.ts';
import type { TestedFile } from '../experiment/tested-file.ts';
import { joined, Sealer } from '../freshness/sealer.ts';
import type { Standing } from '../freshness/survey.ts';
import { judgeMutant, type MutantVerdict } from '../judge/mutant.ts';
import { isGreen } from '../judge/mutant-reading.ts';
import { Bell } from '../model/bell.ts';
import type { RunFacts } from '../model/facts.ts';
import { NO_RECORD, type SealedRecord } from '../model/record.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import type { Store } from '../store/store.ts';
import type { Contacts } from './contacts.ts';
import type { Ledger } from './ledger.ts';
import type { Mutant, Source } from './mutant.ts';
import { questionOf, redTestsOf } from './question.ts';
import { MutantQueue, type MutantJob } from './queue.ts';
import { learnReach } from './reach-run.ts';
import { Texts } from './texts.ts';
import { pendingOf } from './verdict.ts';

export interface SchedulerParts {
  context: Context;
  store: Store;
  engine: Engine;
  ledger: Ledger;
  contacts: Contacts;
  sources: readonly Source[];
  isTestCode: (file: string) => boolean;
}

export class MutantScheduler {
  /** Why test files could not be run at all. */
  readonly refusals = new Map<Standing, Refusal>();
  /** How many mutants were run. */
  executed = 0;
  readonly #parts: SchedulerParts;
  readonly #texts = new Map<string, Texts>();
  readonly #sealer: Sealer;
  /** These three go by the test file's key. */
  readonly #testedFiles = new Map<string, TestedFile>();
  readonly #firstRuns = new Map<string, RunFacts>();
  readonly #lastFileOf = new Map<RunLoop, string>();
  readonly #records = new WeakMap<SealedRecord, SealedRecord>();
  readonly #queue = new MutantQueue();
  /** The source files with whose switches a control has failed. */
  readonly #switchesFailed = new Set<string>();
  readonly #queueChanged = new Bell();
  readonly #progress = { activity: 'Trying mutants', done: 0, total: 0 };
  #failed = false;

  constructor(parts: SchedulerParts) {
    this.#parts = parts;
    this.#sealer = new Sealer(parts.context, parts.store.memory);
    let first = 0;
    for (const source of parts.sources) {
      this.#texts.set(source.file, new Texts(source, first));
      first += source.mutants.length;
    }
  }

  async run(mutants: readonly Mutant[]): Promise<void> {
    const { context, contacts, ledger } = this.#parts;
    const loops = Array.from({ length: context.slots.jobs }, () => new RunLoop(context));
    const onEachCore = (work: (loop: RunLoop) => Promise<void>): Promise<unknown> =>
      allEnded(loops.map((loop) => work(loop).catch((error: unknown) => this.#fail(error))));
    try {
      const unknown = [...new Set(mutants.flatMap((mutant) => contacts.of(mutant).unknown))];
      const progress = { activity: 'Finding which tests reach what', done: 0, total: unknown.length };
      await onEachCore(async (loop) => {
        for (let next = unknown.shift(); next && !this.#failed; next = unknown.shift()) {
          await this.#learnReach(next, loop);
          context.onProgress({ ...progress, done: ++progress.done });
        }
      });
      for (const mutant of mutants) {
        const untried = pendingOf(mutant, contacts.of(mutant).contacts, ledger);
        if (this.#queue.advance({ mutant, untried, unconfirmed: [] })) this.#progress.total++;
      }
      await onEachCore((loop) => this.#work(loop));
    } finally {
      for (const loop of loops) loop.close();
    }
  }

  async #learnReach(standing: Standing, loop: RunLoop): Promise<void> {
    const learnt = await this.#inSlot(standing, loop, (file) =>
      learnReach(file, [...this.#texts.values()], loop),
    );
    if (learnt instanceof Refusal) return void this.refusals.set(standing, learnt);
    this.#firstRuns.set(standing.key, learnt.run);
    this.#parts.ledger.keepReach(standing, learnt.reach, this.#sealer.seal(learnt.run));
  }

  async #work(loop: RunLoop): Promise<void> {
    while (this.#progress.done < this.#progress.total && !this.#failed) {
      const first =
        this.#queue.takeFor(this.#lastFileOf.get(loop)) ??
        this.#queue.take(new Set(this.#lastFileOf.values()));
      if (!first) {
        await this.#queueChanged.next();
        continue;
      }
      const { standing, reach } = first.contact;
      const refusal = await this.#inSlot(standing, loop, async (file) => {
        file.baseline = reach;
        file.keepsState ||= reach.leavesTraces;
        for (
          let job: MutantJob | undefined = first;
          job && !this.#failed;
          job = this.#queue.takeFor(standing.key)
        )
          await this.#start(job, file, loop);
        await loop.finish();
      });
      if (refusal) this.#settle(first, refusal);
    }
  }

  #start(job: MutantJob, file: TestedFile, loop: RunLoop): Promise<void> {
    const { context, isTestCode } = this.#parts;
    const source = job.open.mutant.file;
    const question = questionOf(job, {
      texts: this.#texts.get(source) as Texts,
      session: file.target.session,
      assertionErrors: context.settings.assertionErrors,
      isTestCode,
      isolate: context.isolate,
      switchesFailed: this.#switchesFailed.has(source),
    });
    return loop.start(
      file,
      (runs) => judgeMutant(question, runs),
      (result) => this.#settle(job, result),
    );
  }

  #settle({ open, contact }: MutantJob, result: Decided<MutantVerdict> | Refusal): void {
    const { ledger, context } = this.#parts;
    // What ends because of an abort says nothing about the project.
    context.signal.throwIfAborted();
    const { verdict, runs }: Decided<MutantVerdict> =
      result instanceof Refusal
        ? { verdict: { kind: 'error', code: 'cannot-run', detail: result.message }, runs: [] }
        : result;
    const facts = runs.map((run) => run.facts);
    const switchedControl = runs.findLast(
      ({ plan }) => plan.purpose === 'control' && plan.variant.length > 0,
    );
    if (switchedControl && !isGreen(switchedControl.facts, redTestsOf(contact)))
      this.#switchesFailed.add(open.mutant.file);

    if (verdict.kind === 'unconfirmed') open.unconfirmed.push(contact);
    else
      ledger.keepEncounter(
        open.mutant,
        contact.standing,
        verdict,
        this.#recordOf(open.mutant, contact.standing, facts),
      );
    if (verdict.kind === 'killed') this.#queue.killed(open.mutant, contact);
    const isNoticed = verdict.kind === 'killed' || verdict.kind === 'timeout';
    if (isNoticed || !this.#queue.advance(open)) {
      this.executed = ++this.#progress.done;
      context.onProgress({ ...this.#progress });
    }
    this.#queueChanged.ring();
  }

  #recordOf({ file, innerFunctions }: Mutant, standing: Standing, runs: readonly RunFacts[]): SealedRecord {
    const first = this.#firstRuns.get(standing.key) ?? runs.find(({ ending }) => ending.kind === 'finished');
    const unmutated = this.#parts.ledger.reachOf(standing)?.record;
    if (!first || !unmutated || runs.length === 0) return NO_RECORD;
    this.#firstRuns.set(standing.key, first);
    // A switch holds its own copy of the functions in it, which has no probes.
    const copied = {
      kind: 'functions' as const,
      digest: this.#texts.get(file)?.source.digest ?? '',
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
    standing: Standing,
    loop: RunLoop,
    work: (file: TestedFile) => Promise<T>,
  ): Promise<T | Refusal> {
    const { context, engine } = this.#parts;
    const { key, suite, workspace, project, file } = standing;
    this.#lastFileOf.set(loop, key);
    const inSession = async (): Promise<T> => {
      const session = await engine.session(suite.workspace, suite.launch);
      const tested = this.#testedFiles.get(key) ?? {
        target: {
          file: { workspace, project, file },
          workspace: suite.workspace,
          launch: suite.launch,
          session,
        },
      };
      this.#testedFiles.set(key, tested);
      return context.slots.take(suite.workspace, () => work(tested));
    };
    const outcome = await orRefusal(inSession());
    context.signal.throwIfAborted();
    return outcome;
  }

  #fail(error: unknown): never {
    this.#failed = true;
    this.#queueChanged.ring();
    throw error;
  }
}
