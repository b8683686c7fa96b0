// Limits how many test processes work at once.
import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Workspace } from '../model/workspace.ts';
import { RunLock } from './run-lock.ts';

/** Keeps the number of test processes at work within `--jobs` and within each workspace's own limit. */
export class Slots {
  readonly jobs: number;
  /** Keeps a guarded run that shares something apart from all other guarded runs. */
  readonly runLock = new RunLock();
  /** Lets one experiment at a time use what may keep a state from run to run, such as a database. */
  readonly statefulTurn = pLimit(1);
  readonly #all: LimitFunction;
  readonly #byWorkspace = new Map<string, LimitFunction>();

  constructor(jobs: number = availableParallelism()) {
    this.jobs = jobs;
    this.#all = pLimit(jobs);
  }

  /** Does the work once a slot is free. The work must not wait for another slot. */
  take<T>(workspace: Workspace, work: () => Promise<T>): Promise<T> {
    const own = this.#byWorkspace.get(workspace.name) ?? pLimit(workspace.jobs ?? Infinity);
    this.#byWorkspace.set(workspace.name, own);
    return own(() => this.#all(work));
  }
}

/** Like `Promise.all`, but it rejects only once all have ended, so that nothing goes on behind the caller's back. */
export async function allEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
