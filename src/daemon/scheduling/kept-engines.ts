// Keeps runners loaded between edits, so that the daemon's next run starts at once.
import type { Context } from '../../experiment/context.ts';
import { Engine, hadGlobalSetUp, type SessionLender } from '../../experiment/engine.ts';
import type { InputChange } from '../../freshness/check/checker.ts';
import type { StoredRun } from '../../freshness/steps.ts';
import { needsListing, type LaunchFiles } from '../../freshness/results/launch-files.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import type { TestFile } from '../../model/identity.ts';
import type { InputKind } from '../../model/record.ts';
import type { Session } from '../../runners/contract.ts';
import { lentSession } from './lent-session.ts';
import { digestOf } from '../../project/digests.ts';

/**
 * The most sessions that are kept. Each costs an executor and a spare worker while the daemon is
 * idle.
 */
const MOST_KEPT = 3;
/** A session is replaced after this many uses, because a runner's memory grows with each run. */
const MOST_USES = 500;
const READ_BY_TESTS: ReadonlySet<InputKind> = new Set([
  'module',
  'file',
  'folder',
  'entry',
  'size',
  'status',
  'git',
  'names',
  'tree',
  'declared',
]);

interface Kept {
  engine: Engine;
  launchFiles: LaunchFiles;
  /** A digest of the project's file names when the session opened. */
  names: string;
  users: number;
  uses: number;
  /**
   * True if the session may hold something, such as a port, that it must release once the daemon is
   * idle.
   */
  holds: boolean;
}

/** Keeps each launch's config loaded between edits, for as long as a new session would see the same. */
export class KeptEngines {
  /** How many spare workers each prepared session gets. */
  spares = 1;
  /** The most recently used last. */
  readonly #kept = new Map<string, Kept>();
  readonly #retired = new Set<Kept>();
  readonly #closing = new Set<Promise<void>>();
  readonly #holding = new Set<string>();
  /** By launch: the file that ran last. The next is likely to need the same environment. */
  readonly #lastRun = new Map<string, TestFile>();
  #names = '';

  /**
   * Tells the sessions of the changes that a scan found, and closes those that cannot take them in.
   * `listedAt` is when the scan began. Gives the keys of the launches whose sessions stay.
   */
  async follow(snapshot: ProjectSnapshot, listedAt: number): Promise<Set<string>> {
    this.#names = digestOf(snapshot.checker.files().join('\0'));
    const follow = async ([key, kept]: [string, Kept]): Promise<void> => {
      const launchFiles = snapshot.allLaunchFiles().find((other) => other.key === key);
      const changes = launchFiles ? snapshot.changesSinceLastRuns(launchFiles) : [];
      const fits =
        launchFiles && !needsListing(launchFiles) && kept.names === this.#names && kept.uses < MOST_USES;
      if (!fits || !changes.every(isFollowed) || !(await kept.engine.refresh(listedAt))) this.retire(key);
    };
    await Promise.all([...this.#kept].map(follow));
    return new Set(this.#kept.keys());
  }

  /**
   * Tells one session of edits to modules ahead of a scan. False if there is no such session. What then runs
   * in it counts only if the next `follow` keeps the session.
   */
  async followAhead({ key }: LaunchFiles): Promise<boolean> {
    return (await this.#kept.get(key)?.engine.refresh(Date.now())) ?? false;
  }

  async use<T>(launchFiles: LaunchFiles, context: Context, work: (engine: Engine) => Promise<T>): Promise<T> {
    const kept = this.#enter(launchFiles, context);
    try {
      return await work(kept.engine);
    } finally {
      this.#leave(kept);
    }
  }

  /** Lends the sessions of these launches, with their spare workers, for as long as the work lasts. */
  async lend<T>(
    allLaunchFiles: readonly LaunchFiles[],
    context: Context,
    work: (lender: SessionLender) => Promise<T>,
  ): Promise<T> {
    // By runner project: whether its runs are known to have had no global set-up.
    const lent = new Map<Kept, Map<string, boolean>>();
    const open = async (launchFiles: LaunchFiles, signal: AbortSignal): Promise<Session> => {
      const [kept, lacksSetUp] = [this.#enter(launchFiles, context), new Map<string, boolean>()];
      lent.set(kept, lacksSetUp);
      const session = await kept.engine.session(launchFiles.workspace, launchFiles.launch);
      return lentSession(session, signal, {
        onRunStarted: ({ file }) => {
          kept.uses++;
          lacksSetUp.set(file.project, lacksSetUp.get(file.project) ?? this.#lacksSetUp(launchFiles, file));
        },
        onRunEnded: (facts) =>
          signal.aborted || lacksSetUp.set(facts.file.project, !hadGlobalSetUp(session, facts)),
      });
    };
    try {
      return await work((workspace, launch, signal) => {
        const found = allLaunchFiles.find((one) => one.workspace === workspace && one.launch === launch);
        return found && open(found, signal);
      });
    } finally {
      for (const [kept, lacksSetUp] of lent) {
        // Changed code may have spoilt what a global set-up made, such as a database.
        const { key } = kept.launchFiles;
        if ([...lacksSetUp.values()].includes(false) && this.#kept.get(key) === kept) this.retire(key);
        this.#leave(kept);
      }
    }
  }

  /** Whether an earlier plain run has shown that the file's runner project has no global set-up. */
  #lacksSetUp({ key }: LaunchFiles, { project }: TestFile): boolean {
    return this.#lastRun.get(key)?.project === project && !this.#holding.has(key);
  }

  #enter(launchFiles: LaunchFiles, context: Context): Kept {
    const kept = this.#kept.get(launchFiles.key) ?? {
      engine: new Engine({ ...context, record: true }),
      names: this.#names,
      launchFiles,
      users: 0,
      uses: 0,
      holds: false,
    };
    this.#kept.delete(launchFiles.key);
    this.#kept.set(
      launchFiles.key,
      Object.assign(kept, { launchFiles, users: kept.users + 1, uses: kept.uses + 1 }),
    );
    for (const key of [...this.#kept.keys()].slice(0, -Math.max(MOST_KEPT, context.slots.jobs)))
      this.retire(key);
    return kept;
  }

  #leave(kept: Kept): void {
    kept.users--;
    this.#closeUnused();
  }

  /** Takes note of what a run showed of its session. */
  async learn(launchFiles: LaunchFiles, engine: Engine, { facts, record }: StoredRun): Promise<void> {
    const kept = this.#kept.get(launchFiles.key);
    if (kept?.engine !== engine) return;
    // The session may remember the old state of what changed.
    if (!facts || record.doubt?.code === 'changed-while-running') return this.retire(launchFiles.key);
    this.#lastRun.set(launchFiles.key, facts.file);
    kept.holds ||= hadGlobalSetUp(await engine.session(launchFiles.workspace, launchFiles.launch), facts);
    if (kept.holds) this.#holding.add(launchFiles.key);
  }

  /** Gives up what must not be held while nothing runs. */
  release(): Promise<unknown> {
    for (const [key, { holds }] of this.#kept) if (holds) this.retire(key);
    return Promise.all(this.#closing);
  }

  /** Has a config loaded and a worker started for the launches that the next edit is likeliest to concern. */
  prepare(allLaunchFiles: readonly LaunchFiles[], context: Context, spares: number = this.spares): void {
    const recent = [...this.#kept.keys()].toReversed();
    const rank = ({ key }: LaunchFiles): number =>
      recent.includes(key) ? recent.indexOf(key) : recent.length;
    const chosen = allLaunchFiles.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_KEPT);
    for (const launchFiles of chosen.toReversed()) {
      // Whatever goes wrong here goes wrong again in a run, which reports it.
      this.use(launchFiles, context, async (engine) => {
        const session = await engine.session(launchFiles.workspace, launchFiles.launch);
        const last = this.#lastRun.get(launchFiles.key);
        const file =
          session.testFiles.find((one) => one.file === last?.file && one.project === last.project) ??
          session.testFiles[0];
        if (file && !this.#holding.has(launchFiles.key)) session.spare?.(file, spares);
      }).catch(() => this.retire(launchFiles.key));
    }
  }

  retireAll(): void {
    for (const key of this.#kept.keys()) this.retire(key);
  }

  retire(key: string): void {
    const kept = this.#kept.get(key);
    this.#kept.delete(key);
    if (kept) this.#retired.add(kept);
    this.#closeUnused();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#kept.values(), ...this.#retired].map(({ engine }) => engine.close()));
    await Promise.all(this.#closing);
  }

  #closeUnused(): void {
    for (const kept of this.#retired) {
      if (kept.users > 0) continue;
      this.#retired.delete(kept);
      const closing = kept.engine.close().finally(() => this.#closing.delete(closing));
      this.#closing.add(closing);
    }
  }
}

/**
 * Whether a kept session would notice a change. It would not for how imports resolved, or for what
 * its config and plugins read, because it caches those.
 */
export function isFollowed({ input: { kind, widened } }: InputChange): boolean {
  return (
    READ_BY_TESTS.has(kind) &&
    widened !== 'shared' &&
    widened !== 'read-by-plugin' &&
    widened !== 'failed-lookup'
  );
}
