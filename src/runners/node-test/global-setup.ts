// Runs the module of `--test-global-setup` once for a session, in a process that lasts until the session closes.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ErrorFacts } from '../../model/facts.ts';
import type { Observation } from '../../model/inputs.ts';
import { openChannel, type Channel } from '../../process/channel.ts';
import { entryPath } from '../../process/entry.ts';
import { spawnOwned, type Owned } from '../../process/owned.ts';
import { withPreload } from '../../runtime/trace/preload-option.ts';
import { ChildLog } from '../shared/child-log.ts';
import { madeUp } from '../../runtime/errors.ts';
import type { GlobalSetupApi, SetUp } from './worker/protocol.ts';

const TEARDOWN_LIMIT_MS = 15_000;

interface Start {
  /** The module's absolute path. */
  path: string;
  cwd: string;
  nodeOptions: string[];
  env: Record<string, string>;
  limitMs: number;
}

export class GlobalSetup {
  /** The variables that the tests get, or what fails them all. */
  readonly done: Promise<SetUp>;
  readonly #log = new ChildLog();
  readonly #owned: Owned;
  readonly #channel: Channel<GlobalSetupApi, object>;

  constructor({ path, cwd, nodeOptions, env, limitMs }: Start) {
    this.#owned = spawnOwned(process.execPath, [...nodeOptions, entryPath('node-test-global-setup.js')], {
      cwd,
      env: withPreload(env, this.#log.preload),
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    this.#channel = openChannel<GlobalSetupApi, object>(this.#owned.child, {});
    const failed = (how: string): { error: ErrorFacts } => ({
      error: madeUp('unknown', 'load', `The global set-up ${how}. ${this.#owned.output()}`.trim()),
    });
    this.done = Promise.race([
      this.#channel.setUp(path),
      this.#owned.ended.then(failed),
      sleep(limitMs, undefined, { ref: false }).then(() => failed(`did not end within ${limitMs} ms`)),
    ]);
  }

  /** What it has read so far. Nothing tells which variables it read. */
  inputs(): Observation[] {
    const read = this.#log.read().map((seen): Observation => ({ ...seen, by: 'shared' }));
    return [...read, { kind: 'variables', prefix: '', by: 'shared' }];
  }

  async close(): Promise<void> {
    const overdue = sleep(TEARDOWN_LIMIT_MS, undefined, { ref: false });
    await Promise.race([this.#channel.tearDown().catch(() => undefined), this.#owned.ended, overdue]);
    this.#owned.kill();
    this.#log.remove();
  }
}
