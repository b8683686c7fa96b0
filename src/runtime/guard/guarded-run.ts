// One guarded run, as one of its processes sees it: the rules, the journal, and the ways to stop the code.
import { threadId } from 'node:worker_threads';
import type { GuardRules, Refused } from '../../model/guard.ts';
import { emit } from '../events.ts';
import { statusAt, writeSync } from './disk.ts';
import { Journal, type Activity, type JournalEntry } from './journal.ts';

// Taken before any test can replace them.
const { now } = Date;
const { pid } = process;
const kill = process.kill.bind(process);

/** Errors that say something about the machine and nothing about the code. */
const MACHINE_FAULTS = new Set(['ENOSPC', 'EDQUOT', 'ENOMEM', 'ENFILE']);

/** What the code gets in place of the call that the guard refused. */
export class GuardError extends Error {
  readonly code = 'ERR_REDPROOF_REFUSED';
}

export class GuardedRun {
  readonly rules: GuardRules;
  readonly journal: Journal;
  /** This is the process that runs the tests, and no child of it. */
  readonly #isTestProcess: boolean;
  #names = 0;
  #joined = false;

  constructor(rules: GuardRules, isTestProcess: boolean) {
    this.rules = rules;
    this.journal = new Journal(rules.journal);
    this.#isTestProcess = isTestProcess;
  }

  /** A name that no other process or thread of the run gives out. */
  newName(): string {
    return `${pid}-${threadId}-${++this.#names}`;
  }

  /** Appends to the journal. A change that cannot be noted must not happen, so a failure ends the process. */
  note(...entries: JournalEntry[]): void {
    this.orStop(() => this.journal.append(...entries));
  }

  /** Does work in the journal's folder, and ends the process if that fails. */
  orStop(work: () => void): void {
    try {
      if (!this.#joined) {
        this.journal.makeFolder();
        this.journal.append({ kind: 'process', pid });
        this.#joined = true;
      }
      work();
    } catch (error) {
      // The run is over and has been undone.
      if (this.#joined && !statusAt(this.journal.folder)) return;
      const { code = 'EIO', message } = error as NodeJS.ErrnoException;
      writeSync(2, `Redproof could not keep its journal of changes: ${message}\n`);
      try {
        this.journal.append({ kind: 'fault', code });
      } finally {
        this.#stop();
      }
    }
  }

  /** Gives the activity's id, for `end`. */
  begin(activity: Omit<Activity, 'began'>, ...before: JournalEntry[]): string {
    const id = this.newName();
    this.note(...before, { kind: 'began', id, activity: { ...activity, began: now() } });
    return id;
  }

  end(id: string, signatures?: [string, string][]): void {
    this.note({ kind: 'ended', id, at: now(), signatures });
  }

  /** Records a refusal, so that it counts even if the code catches the error that this throws. */
  refuse(action: Refused['action'], subject: string): never {
    if (!this.journal.refresh().refused) {
      this.note({ kind: 'refused', refused: { action, subject } });
      if (this.#isTestProcess) emit({ type: 'refused' });
    }
    throw new GuardError(`Redproof does not let changed code ${action} ${subject}`);
  }

  /**
   * Call before the code uses something that another run could use too. Beside other runs the
   * process ends here, with nothing shared touched, and the engine repeats the run alone.
   */
  share(): void {
    if (this.rules.alone) return;
    this.note({ kind: 'crowded' });
    this.#stop();
  }

  /** Ends the test process, which was the first to write to the journal. It might wait for this child for ever. */
  #stop(): void {
    const [testProcess = pid] = this.journal.processes;
    try {
      kill(testProcess, 'SIGKILL');
    } finally {
      kill(pid, 'SIGKILL');
    }
  }

  /** Notes an error of a call if the machine caused it, since the code may catch it. */
  noteFailure(error: unknown): void {
    const code = (error as NodeJS.ErrnoException | null | undefined)?.code;
    if (code !== undefined && MACHINE_FAULTS.has(code)) this.note({ kind: 'fault', code });
  }
}
