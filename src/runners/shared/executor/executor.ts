// Starts and calls an executor: the separate process that loads a workspace's config.
import { join } from 'node:path';
import { Refusal } from '../../../model/refusal.ts';
import { openChannel, type Channel } from '../../../process/channel.ts';
import { entryPath } from '../../../process/entry.ts';
import { launchEnvironment } from '../environment.ts';
import { spawnOwned, type Owned } from '../../../process/owned.ts';
import type { SessionOptions } from '../../contract.ts';
import type { ExecutorApi } from './protocol.ts';

/** How long closing may take, which leaves time for the teardown of a global set-up. */
const CLOSE_LIMIT_MS = 15_000;
const ABORT_LIMIT_MS = 3_000;

/** The process in which a workspace's config and plugins load, so that they cannot harm this one. */
export class Executor {
  readonly #owned: Owned;
  readonly #channel: Channel<ExecutorApi, object>;
  readonly #options: SessionOptions;
  /** Rejecters of the calls under way. */
  readonly #waiting = new Set<(error: unknown) => void>();
  #failure: unknown;

  constructor(entry: string, options: SessionOptions) {
    const { root, workspace, launch, signal } = options;
    signal.throwIfAborted();
    const cwd = join(root, workspace.name);
    this.#options = options;
    this.#owned = spawnOwned(process.execPath, [...launch.nodeOptions, entryPath(entry)], {
      cwd,
      env: launchEnvironment(options),
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      serialization: 'advanced',
    });
    this.#channel = openChannel<ExecutorApi, object>(this.#owned.child, {});
    const abort = (): void => void this.close(signal.reason, ABORT_LIMIT_MS);
    signal.addEventListener('abort', abort);
    void this.#owned.ended.then((how) => {
      signal.removeEventListener('abort', abort);
      this.#end(this.#lost(`${how}. ${this.#owned.output()}`.trim()));
    });
  }

  get alive(): boolean {
    return this.#failure === undefined;
  }

  /** Rejects with a `Refusal` if the process dies or is silent for `limitMs`, and with the signal's reason on an abort. */
  call<T>(use: (api: Channel<ExecutorApi, object>) => Promise<T>, limitMs?: number): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (!this.alive) throw this.#failure;
      const silent = (): void => this.#end(this.#lost(`did not answer within ${limitMs} ms.`));
      const timer = limitMs === undefined ? undefined : setTimeout(silent, limitMs);
      const fail = (error: unknown): void => {
        clearTimeout(timer);
        this.#waiting.delete(fail);
        reject(error);
      };
      this.#waiting.add(fail);
      use(this.#channel).then((value) => {
        resolve(value);
        fail(undefined);
      }, fail);
    });
  }

  /** Ends the runs under way, lets a global set-up be torn down, and then ends the process by force. */
  async close(reason: unknown = this.#lost('was closed.'), limitMs = CLOSE_LIMIT_MS): Promise<void> {
    const kill = (): void => this.#owned.kill();
    if (this.alive) this.#channel.close().then(kill, kill);
    this.#fail(reason);
    const timer = setTimeout(kill, limitMs);
    await this.#owned.ended;
    clearTimeout(timer);
  }

  #end(failure: unknown): void {
    this.#owned.kill();
    this.#fail(failure);
  }

  #fail(failure: unknown): void {
    this.#failure ??= failure;
    for (const reject of this.#waiting) reject(this.#failure);
  }

  #lost(how: string): Refusal {
    const { install, workspace } = this.#options;
    return new Refusal(
      'executor-lost',
      `The process that loads the ${install.label} config of workspace ${workspace.name} ${how}`,
      "Check that the workspace's own test script runs, or raise --timeout.",
    );
  }
}
