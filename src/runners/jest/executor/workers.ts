import { join } from 'node:path';
import { choiceOf } from '../../../model/choice.ts';
import type { RunFacts } from '../../../model/facts.ts';
import { openChannel, type Channel } from '../../../process/channel.ts';
import { entryPath } from '../../../process/entry.ts';
import { ownScratch } from '../../../process/scratch.ts';
import { lastingCache } from '../../../process/user-cache.ts';
import { textsByPath } from '../../shared/variant-paths.ts';
import { TOOLCHAIN, type WorkerApi } from '../worker/protocol.ts';
import type { Collector } from '../../shared/collector.ts';
import type { RunRequest } from '../../contract.ts';
import { compileCacheOf } from '../../shared/executor/compile-cache.ts';
import type { OpenRequest } from '../../shared/executor/protocol.ts';
import { TestProcess } from '../../shared/test-process.ts';
import type { Project } from './projects.ts';

/** These packages read nothing of the project as they load, and load no native addon that a transform uses. */
const MAY_LOAD_AHEAD = /[\\/]node_modules[\\/](?:babel-jest|ts-jest|jest-circus|jest-environment-jsdom)[\\/]/;

interface Job {
  project: Project;
  request: RunRequest;
  /** The `JEST_WORKER_ID`. */
  workerId: number;
}

interface Started {
  process: TestProcess;
  channel: Channel<WorkerApi, object>;
  /** The variables with which the process was started. A config or a global set-up may change some later. */
  variables: string;
  /** Absent until the process makes its first run. */
  project?: Project;
  /** The process has made only plain runs, and none is under way. */
  shareable: boolean;
}

/** The test processes of one session. Plain runs share them, each in a new sandbox, as they do under Jest itself. */
export class Workers {
  readonly #session: OpenRequest;
  readonly #lastingCache: string | undefined;
  readonly #held = new Map<number, Started>();
  #idle: Started[] = [];
  #spares: Started[] = [];

  constructor(session: OpenRequest) {
    this.#session = session;
    // A session that does not record is that of an arm, which is gone afterwards and may hold a variant on disk.
    this.#lastingCache = session.record ? lastingCache('jest', session.root) : undefined;
  }

  async run(id: number, job: Job, collector: Collector): Promise<Pick<RunFacts, 'ending' | 'runInProcess'>> {
    const { root, record } = this.#session;
    const { project, request, workerId } = job;
    const started = this.#processFor(id, job);
    const { process: testProcess, channel, shareable } = started;
    const sent = {
      project:
        testProcess.runs === 0
          ? { ...project.setup, root, record, lastingCache: this.#lastingCache }
          : undefined,
      path: join(root, request.file.file),
      variant: textsByPath(root, request.variant),
      uninstrumented: (project.setup.tsJest?.checksTypes ? request.variant : []).map(
        ({ file, text, uninstrumented }): [string, string] => [join(root, file), uninstrumented ?? text],
      ),
      workerId,
      ...choiceOf(request),
    };
    Object.assign(started, { project, shareable: false });
    const ending = await testProcess.watch(collector, request, () => channel.run(sent));
    started.shareable = shareable && request.plain !== undefined;
    return { ending, runInProcess: testProcess.runs };
  }

  /** With `project`, the spare processes also load its slowest packages. */
  keepSpare(count: number, project?: Project): void {
    this.#dropUnfitSpares();
    while (this.#spares.length < count) this.#spares.push(this.#start());
    if (!project) return;
    const { testEnvironment, testRunner, transform } = project.setup.config;
    const paths = [testEnvironment, testRunner, ...transform.map(([, path]) => path)];
    // A module that fails to load does so again in the run, which reports it.
    for (const { channel } of this.#spares)
      channel.preload(paths.filter((path) => MAY_LOAD_AHEAD.test(path))).catch(() => undefined);
  }

  release(id: number): void {
    const started = this.#held.get(id);
    this.#held.delete(id);
    if (started?.shareable) this.#idle.push(started);
    else started?.process.close();
  }

  /** Whether some process may still run a file that it has begun, or go on to another. */
  get areHeld(): boolean {
    return this.#held.size > 0;
  }

  closeIdle(): void {
    for (const started of this.#idle.splice(0)) started.process.close();
  }

  close(): void {
    for (const started of [...this.#held.values(), ...this.#idle, ...this.#spares]) started.process.close();
  }

  #processFor(id: number, { project, request }: Job): Started {
    const held = this.#held.get(id);
    if (held?.project === project && isAlive(held)) return held;
    held?.process.close();

    const shared = request.plain && this.#idle.find((one) => one.project === project && isAlive(one));
    this.#idle = this.#idle.filter((one) => one !== shared && isAlive(one));
    // An idle process of another Jest project is closed to make room.
    if (!shared) this.#idle.shift()?.process.close();
    this.#dropUnfitSpares();
    const started = shared ?? this.#spares.shift() ?? this.#start();
    this.#held.set(id, started);
    return started;
  }

  #dropUnfitSpares(): void {
    for (const spare of this.#spares)
      if (spare.variables !== JSON.stringify(process.env)) spare.process.close();
    this.#spares = this.#spares.filter(isAlive);
  }

  #start(): Started {
    const entry = [...process.execArgv, entryPath('jest-worker.js'), this.#session.install];
    const testProcess = new TestProcess({
      command: (preload) => ({
        args: [...entry, preload, compileCacheOf(this.#session.install)],
        env: process.env,
      }),
      cwd: process.cwd(),
      exemptions: {
        folders: [ownScratch(), ...(this.#lastingCache ? [this.#lastingCache] : [])],
        packages: TOOLCHAIN,
      },
    });
    const channel = openChannel<WorkerApi, object>(testProcess.owned.child, {});
    return { process: testProcess, channel, variables: JSON.stringify(process.env), shareable: true };
  }
}

function isAlive({ process }: Started): boolean {
  return process.reuse !== 'none';
}
