// Opens runner sessions for the workspaces of one tree, and runs test files in them.
import { join } from 'node:path';
import type { RunFacts } from '../model/facts.ts';
import type { TestFile } from '../model/identity.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import type { SlowWay } from '../model/slow-way.ts';
import type { Launch, Workspace } from '../model/workspace.ts';
import type { Settings } from '../project/settings.ts';
import type { RunRequest, Session } from '../runners/contract.ts';
import { workspacesAbove } from '../runners/discovery/discovery.ts';
import { withEvidentTests } from '../runners/discovery/evident-tests.ts';
import { runnerOf } from '../runners/registry.ts';
import type { Rebuilder } from './builds/built-variant.ts';
import { throughBuilds } from './builds/session.ts';
import { guarding } from './guarding.ts';
import { recording } from './recording.ts';
import type { Slots } from './slots.ts';
import { openTrusted } from './ways.ts';

/** Gives a launch's session if someone else keeps one open. `signal` ends its runs, and closing it does nothing. */
export type SessionLender = (
  workspace: Workspace,
  launch: Launch,
  signal: AbortSignal,
) => Promise<Session> | undefined;

export interface EngineOptions {
  /** The tree to run in: the project's root, or an arm. A real, absolute path. */
  root: string;
  settings: Settings;
  slots: Slots;
  /** How long a run may stay silent when no earlier run tells how long it should take. */
  timeoutMs: number;
  /** Variables for every process. */
  env?: Record<string, string>;
  /** Record which functions run, for results that will be sealed. */
  record?: boolean;
  /** Accept a runner that is too old for experiments, and read its own report. */
  acceptsOld?: boolean;
  /** Given if the settings have a `prepare` command. */
  openRebuilder?: () => Rebuilder;
  /** Gets each workspace that opens the slow way. */
  slowWays?: Map<string, SlowWay>;
  lender?: SessionLender;
  signal: AbortSignal;
}

/** One way to run a test file: in one runner project, under one launch of its workspace. */
export interface Target {
  file: TestFile;
  workspace: Workspace;
  launch: Launch;
  session: Session;
}

/** Opens each workspace of one tree when it is first needed, and trusts no runner before its canaries agree. */
export class Engine {
  readonly options: EngineOptions;
  readonly #sessions = new Map<string, Promise<Session>>();

  readonly #times: { namesSince: number }[] = [];

  constructor(options: EngineOptions) {
    this.options = options;
  }

  /** Throws a `Refusal` if the runner is missing or misread, or the config does not load. */
  session(workspace: Workspace, launch: Launch): Promise<Session> {
    const key = JSON.stringify([workspace.name, launch]);
    const { lender, signal } = this.options;
    const session =
      this.#sessions.get(key) ?? lender?.(workspace, launch, signal) ?? this.#open(workspace, launch);
    this.#sessions.set(key, session);
    return session;
  }

  /**
   * Every way in which a file's workspace runs it; none if no runner collects it.
   * Throws a `Refusal` if that workspace cannot be run.
   */
  async targets(file: string): Promise<Target[]> {
    const [nearest, ...outer] = workspacesAbove(this.options.root, this.options.settings, file);
    if (!nearest) return [];
    const parent = nearest.configOnly ? outer.find(({ runner }) => runner === nearest.runner) : undefined;
    const nested = parent ? await orRefusal(this.#targetsIn(parent, file, nearest.name)) : [];
    // Another project's config can keep the outer one from loading.
    if (nested instanceof Refusal && nested.code !== 'config-failed') throw nested;
    return Array.isArray(nested) && nested.length > 0 ? nested : this.#targetsIn(nearest, file);
  }

  /** Runs a file once in a new process, when a slot is free. */
  run(target: Target, request: Omit<RunRequest, 'file'>, interrupt?: AbortSignal): Promise<RunFacts> {
    return this.options.slots.take(target.workspace, () => runFresh(target, request, interrupt));
  }

  /**
   * Makes the open sessions see edits to the text of modules. The caller must know that at `listedAt` the
   * project had the same files as when they opened. False if the sessions must be closed instead.
   */
  async refresh(listedAt: number): Promise<boolean> {
    const sessions = await Promise.allSettled(this.#sessions.values());
    const refreshed = await Promise.all(
      sessions.map(async (one) => one.status === 'fulfilled' && one.value.refresh()),
    );
    for (const times of this.#times) times.namesSince = Math.max(times.namesSince, listedAt);
    return !refreshed.includes(false);
  }

  async close(): Promise<void> {
    const sessions = [...this.#sessions.values()];
    this.#sessions.clear();
    await Promise.allSettled(sessions.map(async (session) => (await session).close()));
  }

  async #open(workspace: Workspace, launch: Launch): Promise<Session> {
    const { root, env = {}, record = false, timeoutMs: limitMs, signal } = this.options;
    const runner = runnerOf(workspace, launch);
    const install = runner.install(join(root, workspace.name));
    const times = { since: Date.now(), namesSince: Date.now() };
    this.#times.push(times);
    const options = { root, workspace, launch, install, env, record, limitMs, signal };
    const opened = await openTrusted(runner, options, this.options.acceptsOld ?? false);
    if (opened.slowWay) this.options.slowWays?.set(workspace.name, opened.slowWay);
    const {
      slots,
      settings: { allowPrograms },
    } = this.options;
    const listed = launch.isGuessed ? withEvidentTests(opened, root, runner) : opened;
    const session = recording(
      guarding(listed, { root, slots, allowPrograms, timeoutMs: limitMs, signal }),
      root,
      times,
    );
    // An arm of `verify` is built as a whole.
    return record ? throughBuilds(session, root, this.options.openRebuilder) : session;
  }

  async #targetsIn(workspace: Workspace, file: string, projectFolder?: string): Promise<Target[]> {
    const sessions = await Promise.all(
      workspace.launches.map(async (launch) => ({ launch, session: await this.session(workspace, launch) })),
    );
    const targets = sessions.flatMap(({ launch, session }) =>
      session.testFiles
        .filter(
          (found) => found.file === file && found.projectFolder === (projectFolder ?? found.projectFolder),
        )
        .map(({ project }) => ({
          file: { workspace: workspace.name, project, file },
          workspace,
          launch,
          session,
        })),
    );
    const unsupported = sessions
      .flatMap(({ session }) => session.unsupported)
      .find((found) => found.file === file);
    if (targets.length === 0 && unsupported) {
      throw new Refusal(
        'unsupported-runner',
        `${file} needs ${unsupported.needs}, which Redproof cannot run.`,
        'Name a test that runs in Node.',
      );
    }
    return targets;
  }
}

/** Runs a file once in a new process. The caller holds a slot. Rejects with the reason of `interrupt`. */
async function runFresh(
  target: Target,
  request: Omit<RunRequest, 'file'>,
  interrupt?: AbortSignal,
): Promise<RunFacts> {
  interrupt?.throwIfAborted();
  const worker = target.session.worker();
  const close = (): void => worker.close();
  interrupt?.addEventListener('abort', close);
  try {
    const facts = await worker.run({ ...request, file: target.file });
    interrupt?.throwIfAborted();
    return facts;
  } finally {
    interrupt?.removeEventListener('abort', close);
    close();
  }
}

/** Whether a run had a global set-up, which may hold a port or a database for as long as its session is open. */
export function hadGlobalSetUp(session: Session, { inputs }: RunFacts): boolean {
  return session.setupFiles.some((file) => inputs.elsewhere.includes(file));
}
