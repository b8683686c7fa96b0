// The daemon itself: joins the file watcher, the scheduler and the socket, and ends them together.
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../experiment/context.ts';
import { Slots } from '../experiment/slots.ts';
import { Notifier } from '../model/notifier.ts';
import { Refusal } from '../model/refusal.ts';
import { readSettings } from '../project/settings.ts';
import { rememberRows } from '../store/row.ts';
import { prepareStateFolder } from '../store/state-folder.ts';
import { Journal } from './journal.ts';
import { logIn, type Log } from './log.ts';
import { Scheduler, type Activity } from './scheduling/scheduler.ts';
import { Server, type Handler } from './socket/server.ts';
import type { TrustListing } from './trust.ts';
import { Watcher, type WatcherHealth } from './watcher.ts';

export interface DaemonOptions {
  trusted: TrustListing;
  jobs: number;
  timeoutMs: number;
  isolate: boolean;
}

/** The daemon's state, as the answers of commands report it. */
export interface DaemonState extends Activity {
  pid: number;
  watcher: WatcherHealth;
}

const RESCAN_MS = 300_000;
const STOP_GRACE_MS = 5_000;

/** Keeps the results and the evidence of one worktree current. */
export class Daemon {
  readonly root: string;
  readonly stateDir: string;
  readonly scheduler: Scheduler;
  readonly journal = new Journal();
  /** Notifies whenever the watcher reports an edit. */
  readonly edited = new Notifier();
  readonly log: Log;
  readonly #options: DaemonOptions;
  readonly #slots: Slots;
  readonly #lifetime = new AbortController();
  readonly #watcher: Watcher;
  readonly #inode: number;
  #server: Server | undefined;
  #stopping: Promise<never> | undefined;

  constructor(options: DaemonOptions) {
    const { root, stateDir } = options.trusted;
    this.root = root;
    this.stateDir = stateDir;
    this.log = logIn(stateDir);
    this.#options = options;
    this.#slots = new Slots(options.jobs);
    this.#inode = statSync(root).ino;
    this.scheduler = new Scheduler(() => this.context(), options.trusted, this.log);
    const onEdits = (files: string[]): void => {
      this.scheduler.wake(files);
      this.edited.notify();
    };
    this.#watcher = new Watcher(root, stateDir, onEdits, this.log);
  }

  /** Aborts when the daemon ends. */
  get signal(): AbortSignal {
    return this.#lifetime.signal;
  }

  /**
   * Starts to listen on the socket. If another daemon already does, returns that daemon's process
   * id.
   */
  async claim(handle: Handler): Promise<number | undefined> {
    const server = await Server.claim(this.root, handle, this.signal);
    if (typeof server === 'number') return server;
    this.#server = server;
    prepareStateFolder(this.root, this.stateDir);
    return undefined;
  }

  begin(): void {
    rememberRows();
    this.log(`Started as process ${process.pid}`);
    void this.#watcher.rescan();
    setInterval(() => {
      if (this.#server?.renew()) this.scheduler.rescan();
      else void this.stop('its socket was removed');
    }, RESCAN_MS);
  }

  /**
   * Builds a context from the present settings. Throws a `Refusal` if the settings have a mistake,
   * or the root is gone.
   */
  context(): Context {
    const { root, stateDir, signal } = this;
    if (statSync(root, { throwIfNoEntry: false })?.ino !== this.#inode) {
      void this.stop('its root was deleted');
      throw new Refusal(
        'no-project',
        `There is no folder ${root} any more.`,
        'Start the daemon again in the new one.',
      );
    }
    const { timeoutMs, isolate } = this.#options;
    const onProgress = (): void => undefined;
    return {
      root,
      cwd: root,
      stateDir,
      settings: readSettings(root),
      slots: this.#slots,
      timeoutMs,
      isolate,
      slowWays: new Map(),
      signal,
      onProgress,
    };
  }

  state(): DaemonState {
    return { pid: process.pid, watcher: this.#watcher.health, ...this.scheduler.describe() };
  }

  /** Stops the work, waits a limited time for it to end, and then exits the process. */
  stop(cause: string): Promise<never> {
    return (this.#stopping ??= this.#stop(cause));
  }

  async #stop(cause: string): Promise<never> {
    await Promise.resolve();
    this.log(`Stopping, as ${cause}`);
    const steps = [() => this.scheduler.stop(), () => this.#watcher.close()];
    await Promise.race([Promise.allSettled(steps.map(async (step) => step())), sleep(STOP_GRACE_MS)]);
    this.#lifetime.abort(new Refusal('daemon-lost', 'The daemon was stopped.', 'Run the command again.'));
    try {
      this.#server?.close();
    } finally {
      // Exiting also ends every child process that is still running.
      process.exit(0);
    }
  }
}
