import type { TestProject } from 'vitest/node';
import { choiceOf } from '../../../model/choice.ts';
import type { Ending } from '../../../model/facts.ts';
import { openChannel, type Channel } from '../../../process/channel.ts';
import { textsByPath } from '../../shared/variant-paths.ts';
import type { ExecutorApi, WorkerApi } from '../worker/protocol.ts';
import type { Collector } from '../../shared/collector.ts';
import type { RunRequest } from '../../contract.ts';
import { VariantTexts } from '../../../runtime/variant-texts.ts';
import type { TestProcess } from '../../shared/test-process.ts';
import type { Launcher } from './launcher.ts';
import type { Recipe } from './listening-pool.ts';
import { environmentKey } from './shared-files.ts';

/** What a process is started for. */
export interface Assignment {
  project: TestProject;
  recipe: Recipe;
  /** Answers the worker's calls to its pool. */
  answer(method: string, args: unknown[], variant: ReadonlyMap<string, string>): Promise<unknown>;
}

export interface VitestJob extends Assignment {
  request: RunRequest;
  poolId: number;
}

interface Started {
  process: TestProcess;
  channel: Channel<WorkerApi, ExecutorApi>;
  job: Assignment;
  variant: ReadonlyMap<string, string>;
}

/** Keeps one test process for as long as it is fit for the next job. */
export class VitestWorker {
  readonly #root: string;
  readonly #launcher: Launcher;
  #started: Started | undefined;

  constructor(root: string, launcher: Launcher) {
    this.#root = root;
    this.#launcher = launcher;
  }

  /** Starts the process ahead of need, with its environment. That must be one of Vitest's own. */
  prepare(assignment: Assignment): void {
    this.#started = this.#start(assignment);
    const { start, run } = assignment.recipe;
    void this.#started.channel.prepare({ start, run });
  }

  isFitFor(assignment: Assignment): boolean {
    return this.#started !== undefined && isFitFor(this.#started, assignment);
  }

  async run(job: VitestJob, collector: Collector): Promise<{ ending: Ending; runInProcess: number }> {
    const { request, recipe } = job;
    if (this.#started && !isFitFor(this.#started, job)) this.close();
    const started = (this.#started ??= this.#start(job));
    const variant = textsByPath(this.#root, request.variant);
    Object.assign(started, { job, variant: new VariantTexts(variant) });

    const begin = (): Promise<void> =>
      started.channel.run({
        start: recipe.start,
        run: recipe.run,
        isShared: recipe.isShared,
        variant,
        ...choiceOf(request),
        poolId: job.poolId,
        checksLogs: job.project.vitest.config.onConsoleLog !== undefined,
      });
    // As Vitest 3.2 loads, its Tinypool starts a shell to count the cores.
    const loaded = request.rules && started.process.runs === 0 ? started.channel.load() : undefined;
    const ending = await started.process.watch(collector, request, begin, loaded);
    return { ending, runInProcess: started.process.runs };
  }

  close(): void {
    this.#started?.process.close();
    this.#started = undefined;
  }

  #start(job: Assignment): Started {
    const testProcess = this.#launcher.take(job.recipe);
    const channel = openChannel<WorkerApi, ExecutorApi>(testProcess.owned.child, {
      call: (method, callArgs) => started.job.answer(method, callArgs, started.variant),
    });
    const started: Started = { process: testProcess, channel, job, variant: new Map() };
    return started;
  }
}

function isFitFor({ process: { reuse }, job: last }: Started, job: Assignment): boolean {
  if (reuse === 'none') return false;
  if (last.recipe === job.recipe) return true;
  // A process that has started keeps the config that it was given, which isolates its files.
  if (job.recipe.isShared) return false;
  const [had, wanted] = [last, job].map(({ recipe }) => environmentKey(recipe));
  return reuse === 'any-file' && last.project === job.project && had === wanted;
}
