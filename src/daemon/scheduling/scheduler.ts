// The daemon's main loop: scans the project, runs the test files that are due, then does the work
// of clients, proves named defects and waits out runaway mutants.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Context } from '../../experiment/context.ts';
import { forgetWhatIsGone } from '../../freshness/run.ts';
import { TestScope, type Selection } from '../../freshness/results/scope.ts';
import { ProjectSnapshot, type TestFileState } from '../../freshness/results/project-snapshot.ts';
import { Notifier } from '../../model/notifier.ts';
import { refusalOf } from '../../model/refusal.ts';
import { runawaysIn } from '../../mutants/store.ts';
import { writeStore } from '../../store/access.ts';
import type { Store } from '../../store/store.ts';
import { Attempts } from './attempts.ts';
import { ClientWork, type Resumable } from './client-work.ts';
import { likeliestStale } from './early-start.ts';
import { Jobs, type Plan, type Unfinished } from './jobs.ts';
import { KeptEngines } from './kept-engines.ts';
import type { Log } from '../log.ts';
import { loadedAmong, Planner } from './planner.ts';
import { dueProofs } from './proofs.ts';
import { inOrder, reasonOf, type Queued } from './queue.ts';
import { Removed } from '../removed.ts';
import type { TrustListing } from '../trust.ts';

export interface Activity {
  activity:
    | 'idle'
    | 'looking for changes'
    | 'running tests'
    | 'trying mutants'
    | 'proving defects'
    | 'paused for a command';
  running: { file: string; reason: string }[];
  /** The first files of the queue, in order. */
  queue: { file: string; reason: string }[];
  queued: number;
  unfinished: Unfinished[];
}

interface Waiter {
  selection: Selection;
  /**
   * The keys of the selected files that are queued or running. Absent until the first scan after
   * the wait began.
   */
  awaited?: Set<string>;
}

const MOST_SHOWN = 20;
const MOST_EDITS = 20;

/**
 * Scans the project whenever it is woken, and works until nothing is due. It holds the store's lock
 * only while it works.
 */
export class Scheduler {
  readonly planner: Planner;
  readonly removed = new Removed();
  /** Notifies whenever the scheduler's activity or the results may have changed. */
  readonly changed = new Notifier();
  readonly #context: () => Context;
  readonly #attempts: Attempts;
  readonly #engines = new KeptEngines();
  readonly #jobs: Jobs;
  readonly #woken = new Notifier();
  readonly #waiters = new Set<Waiter>();
  readonly #clientWork = new Set<ClientWork>();
  readonly #triedProofs = new Set<string>();
  readonly #ended: Promise<void>;
  #queue: Queued[] = [];
  #edits: string[] = [];
  /** What the last scan found, until a command may have changed the store. */
  #lastPlan: Plan | undefined;
  #hasUnscannedEdits = false;
  #mustScan = false;
  #working = false;
  /** True after a job failed for a cause that would fail other jobs too, such as a broken store. */
  #hasFailedJob = false;
  /** Only a command can leave runaways in the store, so the store is not searched after each save. */
  #mayHaveRunaways = true;
  #stopped = false;
  #pauses = 0;
  /** While a client waits for the scheduler to be idle, optional work rests. */
  #idleWaits = 0;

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
    return !this.#working && !this.#mustScan;
  }

  /** Requests a scan of the project. `edits` only order the queue, so they need not be complete. */
  wake(edits: readonly string[] = []): void {
    if (edits.length > 0) {
      this.#edits = edits.slice(0, MOST_EDITS);
      this.#hasUnscannedEdits = true;
      this.#triedProofs.clear();
      this.planner.allowListings();
    }
    this.#mustScan = true;
    this.#woken.notify();
  }

  /**
   * Requests a scan, and allows another try of each test file, config and proof that crashed or was
   * given up.
   */
  rescan(): void {
    this.#attempts.forgetCrashes();
    this.#triedProofs.clear();
    this.planner.allowListings();
    this.wake();
  }

  /**
   * Puts the selected files first in the queue. Resolves after the next scan if none of them is
   * due, and otherwise once the due ones have run.
   */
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

  /**
   * Does a client's work whenever no test file is due. A save stops it, and it goes on once the tests have run.
   * False if the scheduler cannot do it, as when the project cannot be scanned.
   */
  async workFor(resumable: Resumable, signal: AbortSignal, { isOptional = false } = {}): Promise<boolean> {
    const work = new ClientWork(resumable, signal, isOptional);
    this.#clientWork.add(work);
    if (!isOptional && this.#jobs.background?.work?.isOptional !== false)
      this.#jobs.makeWay('A command came first.');
    this.wake();
    const isStuck = (): boolean => this.#stopped || (this.idle && this.#pauses + this.#idleWaits === 0);
    while (!work.outcome && !signal.aborted && !isStuck()) await this.changed.next(signal);
    this.#clientWork.delete(work);
    signal.throwIfAborted();
    if (work.outcome && 'error' in work.outcome) throw work.outcome.error;
    return work.outcome !== undefined;
  }

  /** Stops a proof, or the wait for runaways. It begins again once no client has work. */
  interruptOwnWork(reason: string): void {
    if (!this.#jobs.background?.work) this.#jobs.makeWay(reason);
  }

  keepSpares(count: number): void {
    this.#engines.spares = count;
  }

  /** Scans the project, and resolves once nothing but optional work is left. */
  async untilIdle(signal: AbortSignal): Promise<void> {
    this.#idleWaits++;
    if (this.#jobs.background?.work?.isOptional) this.#jobs.makeWay('A command came first.');
    this.wake();
    while (!this.idle && !signal.aborted) await this.changed.next(signal);
    this.#idleWaits--;
    if (this.#clientWork.size > 0) this.wake();
  }

  /** Lets the runs under way end, and starts no more until the signal aborts. */
  async pause(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.#pauses++;
    this.#mayHaveRunaways = true;
    const resume = (): void => {
      this.#pauses--;
      // The command's results may hide from the next scan that a config was edited meanwhile.
      if (this.#hasUnscannedEdits) this.#engines.retireAll();
      this.#lastPlan = undefined;
      this.wake();
    };
    signal.addEventListener('abort', resume, { once: true });
    this.#jobs.makeWay('A command needed the store.');
    this.#woken.notify();
    while (this.#working && !signal.aborted) await this.changed.next(signal);
    signal.throwIfAborted();
  }

  describe(): Activity {
    const { running, background, unfinished } = this.#jobs;
    const shown = (queued: Queued): Activity['queue'][number] => ({
      file: queued.fileState.file,
      reason: reasonOf(queued),
    });
    const resting = this.#pauses > 0 ? 'paused for a command' : this.idle ? 'idle' : 'looking for changes';
    return {
      activity: running.size > 0 ? 'running tests' : (background?.activity ?? resting),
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
    this.#woken.notify();
    this.changed.notify();
    await Promise.all([this.#engines.close(), this.#ended]);
    await this.#engines.close();
  }

  async #loop(): Promise<void> {
    while (!this.#stopped) {
      if (!this.#mustScan || this.#pauses > 0) {
        await this.#woken.next();
        continue;
      }
      [this.#working, this.#hasFailedJob] = [true, false];
      try {
        await writeStore(this.#context(), (store) => this.#work(store));
      } catch (error) {
        this.#mustScan = false;
        if (!this.#stopped) this.#jobs.note('looking at the project', refusalOf(error).message);
      }
      await this.#engines.release();
      [this.#working, this.#queue] = [false, []];
      if (!this.#mustScan) for (const waiter of this.#waiters) waiter.awaited = new Set();
      this.changed.notify();
    }
  }

  async #work(store: Store): Promise<void> {
    const jobs = this.#jobs;
    const mayStart = (): boolean => !this.#stopped && !this.#hasFailedJob && this.#pauses === 0;
    try {
      let plan = await this.#scanBesideLikeliest(store);
      for (;;) {
        if (this.#queue.length > 0) jobs.makeWay('Test files became due.');
        if (mayStart()) this.#startFiles(plan, store);
        if (mayStart() && !jobs.busy && !this.#mustScan) this.#startBackground(plan, store);
        this.changed.notify();
        if (!jobs.busy && !(mayStart() && this.#mustScan)) break;
        if (!this.#mustScan || this.#stopped) await this.#woken.next();
        // A client whose files have just run gets its answer before the next scan.
        await nextTurn();
        if (this.#mustScan && !this.#stopped) plan = await this.#scan(store);
      }
      if (mayStart()) this.#prepareForIdle(plan, store);
    } finally {
      // Wait for every job to end, because the store that they write to is about to close.
      jobs.interruptAll('The project could not be looked at.');
      while (jobs.busy) await this.#woken.next();
    }
  }

  /** Scans the project. After a save, the test file that is likeliest to be due runs meanwhile. */
  async #scanBesideLikeliest(store: Store): Promise<Plan> {
    const last = this.#hasUnscannedEdits ? this.#lastPlan?.snapshot : undefined;
    if (!last) return this.#scan(store);
    const context = this.#context();
    const fileStates = last.fileStates(loadedAmong(this.planner.allowed(last, context, []), last));
    const early = likeliestStale(fileStates, this.#edits, context, store);
    if (!early || !this.#attempts.isDue(early.queued.fileState, early.queued.check)) return this.#scan(store);
    if (!(await this.#engines.followAhead(early.queued.fileState.launchFiles)) || this.#stopped)
      return this.#scan(store);
    // The scan holds this thread, so the request for the run must leave first.
    const scanned = nextTurn().then(() => this.#scan(store, early.queued.fileState));
    this.#jobs.startFile(early.queued, early.checker, context, store, scanned);
    return scanned;
  }

  /** `early` is a file that was started ahead of this scan. It is interrupted unless the scan would have run it alike. */
  async #scan(store: Store, early?: TestFileState): Promise<Plan> {
    [this.#mustScan, this.#hasUnscannedEdits, this.#lastPlan] = [false, false, undefined];
    const waiters = [...this.#waiters];
    // A run that ends during the scan still looks due in its snapshot. Remember those runs, so that
    // they are not repeated.
    const wasRunning = new Set(this.#jobs.running.keys());
    const [context, listedAt] = [this.#context(), Date.now()];
    const snapshot = await ProjectSnapshot.take(context, store);
    this.removed.follow(snapshot.checker.files());
    this.#jobs.interruptEdited(snapshot);
    const kept = await this.#engines.follow(snapshot, listedAt);
    const allLaunchFiles = this.planner.allowed(
      snapshot,
      context,
      waiters.map(({ selection }) => selection),
    );
    if (this.#pauses === 0) await this.planner.list(allLaunchFiles, snapshot, context, store);

    const { running } = this.#jobs;
    if (running.size < wasRunning.size && !this.#hasFailedJob) this.#mustScan = true;
    const allDue = this.planner.due(allLaunchFiles, snapshot);
    if (
      early &&
      !(kept.has(early.launchFiles.key) && allDue.some(({ fileState }) => fileState.key === early.key))
    )
      running.get(early.key)?.interrupt.abort(new Error('More than the saved files had changed.'));
    const due = allDue.filter(({ fileState }) => !wasRunning.has(fileState.key));
    const open = new Set([...running.keys(), ...due.map(({ fileState }) => fileState.key)]);
    for (const waiter of waiters) {
      const inScope = new TestScope(snapshot, waiter.selection, context.settings).fileStates();
      waiter.awaited = new Set(inScope.map(({ key }) => key).filter((key) => open.has(key)));
    }
    this.#queue = inOrder(due, new Set(waiters.flatMap(({ awaited = [] }) => [...awaited])), this.#edits);
    return (this.#lastPlan = { context, snapshot, allLaunchFiles });
  }

  #startFiles({ context, snapshot }: Plan, store: Store): void {
    const jobs = this.#jobs;
    if (jobs.background) return;
    // The launches of one script take turns, as they may share a port or a database.
    const fits = ({ fileState: { launchFiles } }: Queued): boolean => {
      const beside = [...jobs.running.values()]
        .map(({ fileState }) => fileState.launchFiles)
        .filter(({ workspace }) => workspace.name === launchFiles.workspace.name);
      return (
        beside.length < (launchFiles.workspace.jobs ?? Infinity) &&
        beside.every(({ key }) => key === launchFiles.key)
      );
    };
    for (
      let next = this.#queue.findIndex(fits);
      next !== -1 && jobs.running.size < context.slots.jobs;
      next = this.#queue.findIndex(fits)
    ) {
      for (const queued of this.#queue.splice(next, 1)) {
        jobs.noteFirstRun(queued, snapshot);
        jobs.startFile(queued, snapshot.checker, context, store);
      }
    }
    // An idle core starts a spare worker for the next save, unless one is left.
    if (this.#queue.length > 0 || jobs.running.size >= context.slots.jobs) return;
    this.#engines.prepare(
      [...new Set([...jobs.running.values()].map(({ fileState }) => fileState.launchFiles))],
      context,
      1,
    );
  }

  #startBackground(plan: Plan, store: Store): void {
    const { context, snapshot, allLaunchFiles } = plan;
    const jobs = this.#jobs;
    const open = [...this.#clientWork].filter(({ outcome }) => !outcome);
    const asked = open.find(({ isOptional }) => !isOptional);
    this.#mayHaveRunaways ||= asked !== undefined;
    const work = asked ?? (this.#idleWaits === 0 ? open[0] : undefined);
    if (work) return jobs.startClientWork(work, plan, store);
    const allowed = new Set(snapshot.fileStates(allLaunchFiles).map(({ file }) => file));
    const due = dueProofs(context, store, snapshot, allowed).filter(({ id }) => !this.#triedProofs.has(id));
    if (due.length > 0)
      return jobs.startProof(due, context, store, () => due.forEach(({ id }) => this.#triedProofs.add(id)));
    // A mutant may be tried against the tests of any workspace, so all of them must be free to run.
    const mayRunAll = allLaunchFiles.length === snapshot.allLaunchFiles().length;
    if (!this.#mayHaveRunaways || !mayRunAll || context.settings.prepare !== undefined) return;
    const runaways = runawaysIn(store, snapshot);
    this.#mayHaveRunaways = runaways.ids.length > 0;
    if (this.#mayHaveRunaways)
      jobs.startRunaways(runaways, plan, store, () => (this.#mayHaveRunaways = false));
  }

  #jobEnded(failed: boolean): void {
    this.#hasFailedJob ||= failed;
    const open = new Set([
      ...this.#jobs.running.keys(),
      ...this.#queue.map(({ fileState }) => fileState.key),
    ]);
    for (const { awaited } of this.#waiters)
      for (const key of awaited ?? []) if (!open.has(key)) awaited?.delete(key);

    if (this.#queue.length === 0 && !failed) this.#mustScan = true;
    this.changed.notify();
    this.#woken.notify();
  }

  #prepareForIdle({ context, snapshot, allLaunchFiles }: Plan, store: Store): void {
    forgetWhatIsGone(store, snapshot);
    this.#attempts.keepOnly(new Set(snapshot.fileStates().map(({ key }) => key)));
    this.#engines.prepare(loadedAmong(allLaunchFiles, snapshot), context);
  }
}
