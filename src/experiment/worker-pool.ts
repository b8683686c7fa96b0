// An engine with one run loop for each core, which several steps of a command may share.
import type { Context } from './context.ts';
import { Engine, type EngineOptions } from './engine.ts';
import { RunLoop } from './run-loop.ts';
import { allEnded } from './slots.ts';

/** The sessions and warm workers of one tree. Using them after `close` opens new ones. */
export class WorkerPool {
  readonly engine: Engine;
  readonly loops: readonly RunLoop[];

  constructor(context: Context, options: EngineOptions = context) {
    this.engine = new Engine({ ...options, record: true });
    this.loops = Array.from({ length: context.slots.jobs }, () => new RunLoop(context));
  }

  /** Works through the items, each with a loop of its own for as long as it takes. */
  async forEach<Item>(
    items: readonly Item[],
    work: (item: Item, loop: RunLoop) => Promise<void>,
  ): Promise<void> {
    const queue = items.values();
    await allEnded(
      this.loops.map(async (loop) => {
        for (const item of queue) await work(item, loop);
      }),
    );
  }

  async close(): Promise<void> {
    for (const loop of this.loops) loop.close();
    await this.engine.close();
  }
}
