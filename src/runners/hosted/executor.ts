import { join } from 'node:path';
import { Refusal } from '../../model/refusal.ts';
import { openChannel, type Channel } from '../../process/channel.ts';
import { entryPath } from '../../process/entry.ts';
import { scriptEnvironment } from '../environment.ts';
import { spawnOwned, type Owned } from '../../process/owned.ts';
import type { SessionOptions } from '../contract.ts';

/** The process in which a workspace's config and plugins load, so that they cannot harm this one. */
export class Executor<Api extends object> {
  readonly #owned: Owned;
  readonly #channel: Channel<Api, object>;
  readonly #options: SessionOptions;
  /** Rejecters of the calls under way. */
  readonly #waiting = new Set<(error: unknown) => void>();
  #failure: unknown;

  constructor(entry: string, options: SessionOptions) {
    const { root, workspace, launch, env, signal } = options;
    signal.throwIfAborted();
    const cwd = join(root, workspace.name);
    this.#options = options;
    this.#owned = spawnOwned(process.execPath, [...launch.nodeOptions, entryPath(entry)], {
      cwd,
      env: scriptEnvironment(cwd, env, launch.env),
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      serialization: 'advanced',
    });
    this.#channel = openChannel<Api, object>(this.#owned.child, {});
    const abort = (): void => this.#end(signal.reason);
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
  call<T>(use: (api: Channel<Api, object>) => Promise<T>, limitMs?: number): Promise<T> {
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

  async kill(): Promise<void> {
    this.#owned.kill();
    await this.#owned.ended;
  }

  #end(failure: unknown): void {
    this.#failure ??= failure;
    this.#owned.kill();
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
