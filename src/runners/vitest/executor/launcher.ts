import { entryPath } from '../../../process/entry.ts';
import { RENEWAL_FLAGS } from '../../../runtime/renewal/flags.ts';
import { RUNNER_FILES } from '../worker/protocol.ts';
import { compileCacheOf } from '../../shared/executor/compile-cache.ts';
import { TestProcess } from '../../shared/test-process.ts';
import { IN_THREAD, type Recipe } from './listening-pool.ts';
import { inThread } from './threads.ts';

/** Starts test processes, some of them ahead of need. A spare one has loaded Vitest and nothing of the project. */
export class Launcher {
  readonly #install: string;
  readonly #spares = new Map<string, TestProcess[]>();

  constructor(install: string) {
    this.#install = install;
  }

  take(recipe: Recipe): TestProcess {
    return this.#sparesFor(recipe).shift() ?? this.#start(recipe);
  }

  keepSpare(recipe: Recipe, count: number): void {
    const spares = this.#sparesFor(recipe);
    while (spares.length < count) spares.push(this.#start(recipe));
  }

  close(): void {
    for (const spare of [...this.#spares.values()].flat()) spare.close();
    this.#spares.clear();
  }

  #sparesFor({ execArgv, env, start }: Recipe): TestProcess[] {
    const key = JSON.stringify([execArgv, env, start.context[IN_THREAD]]);
    const living = this.#spares.get(key)?.filter(({ reuse }) => reuse !== 'none') ?? [];
    this.#spares.set(key, living);
    return living;
  }

  #start({ execArgv, env, start }: Recipe): TestProcess {
    return new TestProcess({
      command: (preload) => ({
        args: [
          ...execArgv,
          ...RENEWAL_FLAGS,
          ...(start.context[IN_THREAD] ? inThread(preload) : []),
          entryPath('vitest-worker.js'),
          this.#install,
          preload,
          compileCacheOf(this.#install),
        ],
        env,
      }),
      cwd: process.cwd(),
      exemptions: { packages: RUNNER_FILES },
    });
  }
}
