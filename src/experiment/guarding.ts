// Puts every run of an experiment under the guard, and undoes what it changed before the next one starts.
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunFacts } from '../model/facts.ts';
import { NO_PERMITS, type SideEffects } from '../model/guard.ts';
import type { Refusal } from '../model/refusal.ts';
import { isAlive } from '../process/alive.ts';
import type { RunRequest, Session, Worker } from '../runners/contract.ts';
import { Journal } from '../runtime/guard/journal.ts';
import { DYING_MS, newJournalFolder, settle } from '../runtime/guard/recovery.ts';
import { firstRunLimit } from './limits.ts';
import { fullDiskAt, machineFault } from './machine-fault.ts';
import { bothEffects, hadAddon, logsOf, sideEffectsOf, withProgramWrites } from './side-effects.ts';
import type { Slots } from './slots.ts';

export interface GuardingOptions {
  root: string;
  slots: Slots;
  allowPrograms: string[];
  timeoutMs: number;
  signal: AbortSignal;
}

/** One try at a guarded run. */
interface Try {
  facts: RunFacts & { effects: SideEffects };
  /** It needed something that the runs beside it could use too, and so counts for nothing. */
  crowded: boolean;
  fault?: Refusal;
}

/** A session whose workers honour `guard` in a request, and reject with a `Refusal` when the machine spoils a run. */
export function guarding(session: Session, options: GuardingOptions): Session {
  const known = new Map<string, SideEffects>();
  const refresh = (): Promise<boolean> => (known.clear(), session.refresh());
  return { ...session, worker: () => new GuardedWorker(session, options, known), refresh };
}

class GuardedWorker implements Worker {
  readonly #session: Session;
  readonly #options: GuardingOptions;
  /** By test file: what its unmutated runs did. All the workers of a session share this. */
  readonly #known: Map<string, SideEffects>;
  #inner: Worker;
  #ranChangedCode = false;
  #closed = false;

  constructor(session: Session, options: GuardingOptions, known: Map<string, SideEffects>) {
    this.#session = session;
    this.#options = options;
    this.#known = known;
    this.#inner = session.worker();
  }

  async run(request: RunRequest): Promise<RunFacts> {
    if (request.guard) return this.#runGuarded(request);
    const facts = await this.#runInner(request);
    const fault = machineFault(facts, [this.#options.root]);
    if (fault) throw fault;
    return facts;
  }

  close(): void {
    this.#closed = true;
    this.#inner.close();
  }

  async #runGuarded(request: RunRequest): Promise<RunFacts> {
    const { file, guard } = request;
    const { slots, timeoutMs } = this.#options;
    const key = JSON.stringify(file);
    let [wasCrowded, hadFault] = [false, false];
    for (;;) {
      const effects = request.effects ?? this.#known.get(key);
      // A file that has not run yet is taken to be like the last that did, since a crowded run costs a process.
      const likely = effects ?? [...this.#known.values()].at(-1);
      const alone = slots.jobs === 1 || wasCrowded || !!likely?.shares;
      const { facts, crowded, fault } = await slots.runLock.take(alone, () =>
        this.#try(request, effects, alone),
      );
      if (guard === 'changed' && !effects && (crowded || facts.effects.refused || facts.effects.shares)) {
        // What the test file does without a change is learnt only once that matters.
        await this.#runGuarded({ file, variant: [], guard: 'baseline', limit: firstRunLimit(timeoutMs) });
      } else if (crowded) {
        wasCrowded = true;
      } else if (fault) {
        if (hadFault) throw fault;
        hadFault = true;
      } else {
        if (guard === 'baseline') this.#known.set(key, bothEffects(this.#known.get(key), facts.effects));
        return facts;
      }
      this.#replaceProcess();
    }
  }

  async #try(request: RunRequest, effects: SideEffects | undefined, alone: boolean): Promise<Try> {
    const { root, allowPrograms } = this.#options;
    const isBaseline = request.guard === 'baseline';
    // What changed code left in a process could mislead an unmutated run, which may do anything.
    if (isBaseline && this.#ranChangedCode) this.#replaceProcess();
    this.#ranChangedCode ||= !isBaseline;
    const journal = new Journal(newJournalFolder());
    const permits = isBaseline ? undefined : (effects?.permits ?? NO_PERMITS);
    const rules = { root, journal: journal.folder, began: Date.now(), alone, permits, allowPrograms };
    let facts: RunFacts | undefined;
    let logs: string[] = [];
    try {
      facts = await this.#runInner({ ...request, rules });
      if (isBaseline && !journal.refresh().crowded) logs = await logsOf(journal, facts, root);
    } finally {
      await this.#undo(journal, facts, logs);
    }
    const done = sideEffectsOf(journal, facts, root, logs);
    return {
      facts: { ...facts, inputs: withProgramWrites(facts.inputs, journal, root), effects: done },
      // The guard cannot stop a native addon before it touches something.
      crowded: journal.crowded || (!alone && !isBaseline && done.shares),
      fault: machineFault(facts, [root, dirname(journal.folder)], journal.fault),
    };
  }

  async #runInner(request: RunRequest): Promise<RunFacts> {
    const { root, signal } = this.#options;
    signal.throwIfAborted();
    if (this.#closed) throw new Error('The worker has been closed.');
    try {
      return await this.#inner.run(request);
    } catch (error) {
      throw (!signal.aborted && fullDiskAt([root])) || error;
    }
  }

  /** `facts` are absent if the run was aborted or its executor was lost. */
  async #undo(journal: Journal, facts: RunFacts | undefined, logs: string[]): Promise<void> {
    if (journal.refresh().isEmpty) return;
    // A child, a server or a call that is still going on would undo the undoing.
    if (!facts || journal.unfinished.size > 0) {
      this.#replaceProcess();
      const deadline = Date.now() + DYING_MS;
      while ([...journal.refresh().processes].some(isAlive) && Date.now() < deadline) await sleep(5);
    }
    const keep = facts ? logs : journal.refresh().appendedOnly(true);
    settle(journal.refresh(), { keep, hadAddon: facts && hadAddon(facts), until: Date.now() });
  }

  #replaceProcess(): void {
    this.#inner.close();
    this.#inner = this.#session.worker();
    this.#ranChangedCode = false;
  }
}
