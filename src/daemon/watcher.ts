import { basename } from 'node:path';
import type { AsyncSubscription, Event } from '@parcel/watcher';
import { TRANSIENT } from '../project/digests.ts';
import { rootRelative } from '../project/paths.ts';
import { kindOf } from '../project/real-file.ts';
import type { Log } from './log.ts';

/**
 * `off` means that the user turned the watcher off. While the watcher has `failed`, the project is
 * scanned every few seconds instead.
 */
export type WatcherHealth = 'watching' | 'failed' | 'off';

const QUIET_MS = 10;
/**
 * The longest that edits are collected before they are reported, so that a stream of edits cannot
 * delay the work for ever.
 */
const MOST_DELAY_MS = 1_000;
/**
 * The delay of a second scan. The watcher misses edits in a folder that was moved in, and the last
 * edits of a burst or an install.
 */
const SECOND_LOOK_MS = 2_000;
const BURST = 200;
const POLL_MS = 5_000;
const INSTALLS = /^(?:package(?:-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/;

/**
 * Watches the project for edits. Its reports are only hints: nothing relies on it to see every
 * edit.
 */
export class Watcher {
  health: WatcherHealth = process.env['REDPROOF_WATCH'] === '0' ? 'off' : 'watching';
  readonly #root: string;
  readonly #stateDir: string;
  readonly #onEdits: (files: string[]) => void;
  readonly #log: Log;
  readonly #pending = new Set<string>();
  #subscription: Promise<AsyncSubscription | undefined> = Promise.resolve(undefined);
  #quiet: NodeJS.Timeout | undefined;
  #again: NodeJS.Timeout | undefined;
  #firstAt = 0;

  constructor(root: string, stateDir: string, onEdits: (files: string[]) => void, log: Log) {
    this.#root = root;
    this.#stateDir = stateDir;
    this.#onEdits = onEdits;
    this.#log = log;
  }

  /** Subscribes again, and then requests a scan of the project. */
  async rescan(): Promise<void> {
    if (this.health !== 'off') {
      this.#subscription = this.#unsubscribe().then(() => this.#subscribe());
      await this.#subscription;
    }
    this.#onEdits([]);
  }

  async close(): Promise<void> {
    this.health = 'off';
    clearTimeout(this.#quiet);
    clearTimeout(this.#again);
    await this.#unsubscribe();
  }

  async #subscribe(): Promise<AsyncSubscription | undefined> {
    try {
      const { subscribe } = await import('@parcel/watcher');
      const ignore = [this.#stateDir, '**/node_modules', '**/node_modules/**', '**/.git', '**/.git/**'];
      // Name the backend, because the library would otherwise start Watchman wherever that is
      // installed.
      const backend =
        process.platform === 'linux' ? 'inotify' : process.platform === 'win32' ? 'windows' : 'fs-events';
      const take = (error: Error | null, events: Event[]): void =>
        error ? this.#failed(error) : this.#take(events);
      const subscription = await subscribe(this.#root, take, { ignore, backend });
      if (this.health === 'failed') this.health = 'watching';
      return subscription;
    } catch (error) {
      this.#failed(error);
      return undefined;
    }
  }

  async #unsubscribe(): Promise<void> {
    await (await this.#subscription)?.unsubscribe().catch(() => undefined);
  }

  #take(all: Event[]): void {
    const events = all.filter(({ path }) => !TRANSIENT.test(basename(path)));
    if (events.length === 0 || this.health === 'off') return;
    if (this.#pending.size === 0) this.#firstAt = Date.now();
    for (const { path } of events) this.#pending.add(rootRelative(this.#root, path));
    const mayHideEdits = ({ type, path }: Event): boolean =>
      INSTALLS.test(basename(path)) || (type !== 'delete' && kindOf(path) === 'folder');
    if (this.#pending.size > BURST || events.some(mayHideEdits)) this.#rescanIn(SECOND_LOOK_MS);

    clearTimeout(this.#quiet);
    const flush = (): void => {
      const files = [...this.#pending];
      this.#pending.clear();
      this.#onEdits(files);
    };
    this.#quiet = setTimeout(flush, Date.now() - this.#firstAt > MOST_DELAY_MS ? 0 : QUIET_MS);
  }

  #failed(error: unknown): void {
    if (this.health === 'off') return;
    if (this.health === 'watching') this.#log(`The watcher failed: ${String(error)}`);
    this.health = 'failed';
    this.#rescanIn(POLL_MS);
  }

  #rescanIn(ms: number): void {
    clearTimeout(this.#again);
    this.#again = setTimeout(() => void this.rescan(), ms);
  }
}
