import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import type { Ending } from '../../model/facts.ts';
import type { GuardRules } from '../../model/guard.ts';
import { spawnOwned, type Owned } from '../../process/owned.ts';
import { EVENTS_FD, type Reuse, type RunEvent } from '../../runtime/events.ts';
import type { GuardPreload } from '../../runtime/guard/rules-file.ts';
import { ChildLog } from './child-log.ts';
import type { Collector } from './collector.ts';
import type { RunRequest } from '../contract.ts';
import { system } from '../../process/ownership.ts';
import { GuardFiles, type RunnerExemptions } from './guard-files.ts';
import { Watchdog } from './watchdog.ts';

export interface TestProcessOptions {
  /** Node's arguments and variables, given the file that the process must have its own children preload. */
  command: (childPreload: string, guard: GuardPreload) => { args: string[]; env: NodeJS.ProcessEnv };
  /** A program to start in place of Node. Its command must put the guard into it. */
  program?: string;
  cwd: string;
  /** False where the plain runner gives a test no `process.send`. */
  ipc?: boolean;
  exemptions?: RunnerExemptions;
  /** For a process that begins its run without being asked. */
  rules?: GuardRules;
  /** Makes ready a module that the process waits for. */
  provide?: (path: string) => void;
}

/** A process that runs tests and reports events, under a watchdog. */
export class TestProcess {
  readonly owned: Owned;
  /** How many runs it has begun. */
  runs = 0;
  reuse: Reuse = 'any-file';
  /** Something else wrote to the descriptor of its events, and the later ones were dropped. */
  hasLostEvents = false;
  readonly #childLog = new ChildLog();
  readonly #guard: GuardFiles;
  /** Redproof or the run itself has ended the process. */
  #signalled = false;
  readonly #provide: (path: string) => void;
  #onClose: ((how: string) => void) | undefined;
  #listener: ((event: RunEvent) => void) | undefined;

  constructor({ command, program, cwd, ipc = true, exemptions, rules, provide }: TestProcessOptions) {
    this.#guard = new GuardFiles(dirname(this.#childLog.preload), rules ?? 'off', exemptions);
    const { args, env } = command(this.#childLog.preload, this.#guard);
    const stdio = ['ignore', 'pipe', 'pipe', 'pipe'] as const;
    this.owned = spawnOwned(program ?? process.execPath, args, {
      cwd,
      env: program ? env : this.#guard.withPreload(env),
      stdio: ipc ? [...stdio, 'ipc'] : [...stdio],
      serialization: 'advanced',
    });

    const events = this.owned.child.stdio[EVENTS_FD] as Duplex;
    // A write fails only when the process is gone, which is handled below.
    events.on('error', () => undefined);
    this.#provide = (path) => {
      provide?.(path);
      events.write('.');
    };
    const lines = createInterface({ input: events });
    lines.on('line', (line) => this.#receive(line));
    for (const stream of [this.owned.child.stdout, this.owned.child.stderr]) {
      stream?.on('data', (text: string) => this.#listener?.({ type: 'output', text }));
    }
    const drained = new Promise((resolve) => lines.once('close', resolve).once('error', resolve));
    void Promise.all([this.owned.ended, drained]).then(([how]) => {
      this.reuse = 'none';
      this.#onClose?.(how);
      // The run that this ends reads the log first.
      setImmediate(() => this.#childLog.remove());
    });
  }

  /**
   * Feeds one run's events to the collector. `begin` asks the process for the run. The guard's rules
   * apply once `loaded` has resolved, so that what the runner does as it loads is not held against the run.
   */
  async watch(
    collector: Collector,
    { limit, rules }: RunRequest,
    begin: () => Promise<unknown>,
    loaded?: Promise<void>,
  ): Promise<Ending> {
    this.runs++;
    const guarded = (): Promise<unknown> => {
      this.#guard.set(rules ?? 'off');
      return begin();
    };
    const watchdog = new Watchdog(limit, collector);
    const ending = await new Promise<Ending>((resolve) => {
      const crashed = (detail: string): void => {
        const fromOutside = !this.#signalled && system.looksKilled(this.owned.child);
        resolve({ kind: 'crashed', step: collector.step, detail, ...(fromOutside && { fromOutside }) });
      };
      this.#listener = (event) => {
        collector.take(event);
        if (event.type === 'step') watchdog.step(event.timeoutMs);
        if (event.type === 'stalled') {
          // The runner goes on to cancel the tests, and those events may arrive in the same chunk.
          this.#listener = () => undefined;
          resolve({ kind: 'hung', step: collector.step });
        }
        if (event.type === 'exiting') this.#onClose = () => resolve({ kind: 'finished' });
        if (event.type !== 'done') return;
        this.reuse = event.reuse;
        resolve({ kind: 'finished' });
      };
      void watchdog.hung.then(resolve);
      this.#onClose = (how) => crashed(`The test process ${how}. ${this.owned.output()}`.trim());
      (loaded?.then(guarded) ?? guarded()).catch((error: unknown) =>
        crashed(error instanceof Error ? error.message : String(error)),
      );
    });
    watchdog.stop();
    this.#listener = undefined;
    this.#onClose = undefined;
    collector.take({ type: 'inputs', inputs: this.#childLog.read() });
    this.#childLog.clear();
    if (ending.kind !== 'finished' || this.reuse === 'none') {
      this.close();
      // Its changes are undone next, and it must make no more.
      if (rules) await this.owned.ended;
    } else if (rules) {
      this.#guard.set('closed');
    }
    return ending;
  }

  close(): void {
    this.reuse = 'none';
    this.#signalled = true;
    this.owned.kill();
  }

  #receive(line: string): void {
    let event: RunEvent;
    try {
      event = JSON.parse(line) as RunEvent;
    } catch {
      // Something else wrote to the descriptor, so no later event can be trusted to be whole.
      // Those may be waiting to be read already, so ending the process is not enough.
      this.#listener = undefined;
      this.hasLostEvents = true;
      return this.close();
    }
    if (event.type === 'detached') this.owned.adopt(event.pid);
    else if (event.type === 'signalling') this.#signalled = true;
    else if (event.type === 'wanted') this.#provide(event.path);
    // Between runs, an event means that something of the last run is still going on.
    else if (this.#listener) this.#listener(event);
    else this.close();
  }
}
