import type { Context } from '../experiment/context.ts';
import { forgetWhatIsGone } from '../freshness/run.ts';
import { Scope, type Selection } from '../freshness/scope.ts';
import type { Suite } from '../freshness/suite.ts';
import { Survey } from '../freshness/survey.ts';
import { Bell } from '../model/bell.ts';
import { refusalOf } from '../model/refusal.ts';
import { writeStore } from '../store/access.ts';
import type { Store } from '../store/store.ts';
import { Attempts } from './attempts.ts';
import { Jobs, type Unfinished } from './jobs.ts';
import { KeptEngines } from './kept-engines.ts';
import type { Log } from './log.ts';
import { loadedAmong, Planner } from './planner.ts';
import { dueProofs } from './proofs.ts';
import { inOrder, reasonOf, type Queued } from './queue.ts';
import { Removed } from './removed.ts';
import type { TrustListing } from './trust.ts';

export interface Activity {
  activity: 'idle' | 'looking for changes' | 'running tests' | 'proving defects' | 'paused for a command';
  running: { file: string; reason: string }[];
  /** The first of the queue, in order. */
  queue: { file: string; reason: string }[];
  queued: number;
  unfinished: Unfinished[];
}

interface Waiter {
  selection: Selection;
  /** The keys of its files that are queued or running. Absent until the project has been looked at for it. */
  awaited?: Set<string>;
}

interface Plan {
  context: Context;
  survey: Survey;
  suites: Suite[];
}

const MOST_SHOWN = 20;
const MOST_EDITS = 20;

/** Looks at the project whenever it is woken, and works until nothing is due. It holds the lock only meanwhile. */
export class Scheduler {
  readonly planner: Planner;
  readonly removed = new Removed();
  /** Rings whenever what it would say of itself, or the results, may have changed. */
  readonly changed = new Bell();
  readonly #context: () => Context;
  readonly #attempts: Attempts;
  readonly #engines = new KeptEngines();
  readonly #jobs: Jobs;
  readonly #woken = new Bell();
  readonly #waiters = new Set<Waiter>();
  readonly #triedProofs = new Set<string>();
  readonly #ended: Promise<void>;
  #queue: Queued[] = [];
  #edits: string[] = [];
  #mustLook = false;
  #working = false;
  /** A job failed for a cause that another would meet too. */
  #troubled = false;
  #stopped = false;
  #pauses = 0;

  /** `context` reads the settings anew each time. */
  constructor(context: () => Context, trusted: TrustListing, log: Log) {
    this.#context = context;
    this.#attempts = new Attempts(trusted.root);
    this.planner = new Planner(trusted, this.#attempts, this.#engines);
    const onEnded = (failed: boolean): void => this.#jobEnded(failed);
    this.#jobs = new Jobs({ attempts: this.#attempts, engines: this.#engines, log, onEnded });
    this.#ended = this.#loop();
  }

  get idle(): boolean {
    return !this.#working && !this.#mustLook;
  }

  /** Has the project looked at. `edits` are hints, and order the queue. */
  wake(edits: readonly string[] = []): void {
    if (edits.length > 0) {
      this.#edits = edits.slice(0, MOST_EDITS);
      this.#triedProofs.clear();
      this.planner.allowListings();
    }
    this.#mustLook = true;
    this.#woken.ring();
  }

  /** Also gives another try to whatever crashed or was given up. */
  rescan(): void {
    this.#attempts.forgetCrashes();
    this.#triedProofs.clear();
    this.planner.allowListings();
    this.wake();
  }

  /** Puts the selected files first. Resolves once a later look has found none of them due, or those that it found have run. */
  async attend(selection: Selection, signal: AbortSignal): Promise<{ ran: boolean }> {
    const waiter: Waiter = { selection };
    let ran = false;
    this.#waiters.add(waiter);
    this.planner.allowListings();
    this.wake();
    while (!signal.aborted && !this.#stopped && waiter.awaited?.size !== 0) {
      ran ||= waiter.awaited !== undefined;
      await this.changed.next(signal);
    }
    this.#waiters.delete(waiter);
    return { ran };
  }

  /** Lets the runs under way end, and starts no more until the signal aborts. */
  async pause(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.#pauses++;
    signal.addEventListener('abort', () => (this.#pauses--, this.wake()), { once: true });
    this.#jobs.stopProof('A command needed the store.');
    this.#woken.ring();
    while (this.#working && !signal.aborted) await this.changed.next(signal);
    signal.throwIfAborted();
  }

  describe(): Activity {
    const { running, proof, unfinished } = this.#jobs;
    const shown = (queued: Queued): Activity['queue'][number] => ({
      file: queued.standing.file,
      reason: reasonOf(queued),
    });
    const resting = this.#pauses > 0 ? 'paused for a command' : this.idle ? 'idle' : 'looking for changes';
    return {
      activity: running.size > 0 ? 'running tests' : proof ? 'proving defects' : resting,
      running: [...running.values()].map(shown),
      queue: this.#queue.slice(0, MOST_SHOWN).map(shown),
      queued: this.#queue.length,
      unfinished: [...unfinished],
    };
  }

  /** Ends the jobs, and closes the sessions so that each global set-up is torn down. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#jobs.interruptAll('The daemon was stopped.');
    this.#woken.ring();
    this.changed.ring();
    await Promise.all([this.#engines.close(), this.#ended]);
    await this.#engines.close();
  }

  async #loop(): Promise<void> {
    while (!this.#stopped) {
      if (!this.#mustLook || this.#pauses > 0) {
        await this.#woken.next();
        continue;
      }
      [this.#working, this.#troubled] = [true, false];
      try {
        await writeStore(this.#context(), (store) => this.#work(store));
      } catch (error) {
        this.#mustLook = false;
        if (!this.#stopped) this.#jobs.note('looking at the project', refusalOf(error).message);
      }
      await this.#engines.release();
      [this.#working, this.#queue] = [false, []];
      if (!this.#mustLook) for (const waiter of this.#waiters) waiter.awaited = new Set();
      this.changed.ring();
    }
  }

  async #work(store: Store): Promise<void> {
    const jobs = this.#jobs;
    const mayStart = (): boolean => !this.#stopped && !this.#troubled && this.#pauses === 0;
    try {
      let plan = await this.#look(store);
      for (;;) {
        if (this.#queue.length > 0) jobs.stopProof('Test files became due.');
        if (mayStart()) this.#startFiles(plan, store);
        if (mayStart() && !jobs.busy && !this.#mustLook) this.#startProof(plan, store);
        this.changed.ring();
        if (!jobs.busy && !(mayStart() && this.#mustLook)) break;
        if (!this.#mustLook || this.#stopped) await this.#woken.next();
        if (this.#mustLook && !this.#stopped) plan = await this.#look(store);
      }
      if (mayStart()) this.#rest(plan, store);
    } finally {
      // No job may outlast the store that it writes to.
      jobs.interruptAll('The project could not be looked at.');
      while (jobs.busy) await this.#woken.next();
    }
  }

  async #look(store: Store): Promise<Plan> {
    this.#mustLook = false;
    const waiters = [...this.#waiters];
    // One that ends during the look is still due by the survey, and must not be run twice.
    const wasRunning = new Set(this.#jobs.running.keys());
    const [context, listedAt] = [this.#context(), Date.now()];
    const survey = await Survey.take(context, store);
    this.removed.follow(survey.checker.files());
    this.#jobs.interruptEdited(survey);
    await this.#engines.follow(survey, listedAt);
    const suites = this.planner.allowed(
      survey,
      context,
      waiters.map(({ selection }) => selection),
    );
    if (this.#pauses === 0) await this.planner.list(suites, survey, context, store);

    const { running } = this.#jobs;
    if (running.size < wasRunning.size && !this.#troubled) this.#mustLook = true;
    const due = this.planner.due(suites, survey).filter(({ standing }) => !wasRunning.has(standing.key));
    const open = new Set([...running.keys(), ...due.map(({ standing }) => standing.key)]);
    for (const waiter of waiters) {
      const inScope = new Scope(survey, waiter.selection, context.settings).standings();
      waiter.awaited = new Set(inScope.map(({ key }) => key).filter((key) => open.has(key)));
    }
    this.#queue = inOrder(due, new Set(waiters.flatMap(({ awaited = [] }) => [...awaited])), this.#edits);
    return { context, survey, suites };
  }

  #startFiles({ context, survey }: Plan, store: Store): void {
    const jobs = this.#jobs;
    if (jobs.proof) return;
    // The launches of one script take turns, as they may share a port or a database.
    const fits = ({ standing: { suite } }: Queued): boolean => {
      const beside = [...jobs.running.values()]
        .map(({ standing }) => standing.suite)
        .filter(({ workspace }) => workspace.name === suite.workspace.name);
      return (
        beside.length < (suite.workspace.jobs ?? Infinity) && beside.every(({ key }) => key === suite.key)
      );
    };
    for (
      let next = this.#queue.findIndex(fits);
      next !== -1 && jobs.running.size < context.slots.jobs;
      next = this.#queue.findIndex(fits)
    ) {
      for (const queued of this.#queue.splice(next, 1)) jobs.startFile(queued, survey, context, store);
    }
  }

  #startProof({ context, survey, suites }: Plan, store: Store): void {
    const jobs = this.#jobs;
    const allowed = new Set(survey.standings(suites).map(({ file }) => file));
    const due = dueProofs(context, store, survey, allowed).filter(({ id }) => !this.#triedProofs.has(id));
    if (due.length > 0)
      jobs.startProof(due, context, store, () => due.forEach(({ id }) => this.#triedProofs.add(id)));
  }

  #jobEnded(failed: boolean): void {
    this.#troubled ||= failed;
    const open = new Set([...this.#jobs.running.keys(), ...this.#queue.map(({ standing }) => standing.key)]);
    for (const { awaited } of this.#waiters)
      for (const key of awaited ?? []) if (!open.has(key)) awaited?.delete(key);

    if (this.#queue.length === 0 && !failed) this.#mustLook = true;
    this.changed.ring();
    this.#woken.ring();
  }

  #rest({ context, survey, suites }: Plan, store: Store): void {
    forgetWhatIsGone(store, survey);
    this.#attempts.keepOnly(new Set(survey.standings().map(({ key }) => key)));
    this.#engines.prepare(loadedAmong(suites, survey), context);
  }
}
