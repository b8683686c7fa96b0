// The interface between the engine and a test runner: a runner opens sessions, whose workers run test files.
import type { Choice } from '../model/choice.ts';
import type { RunFacts } from '../model/facts.ts';
import type { GuardRules, SideEffects } from '../model/guard.ts';
import type { TestFile } from '../model/identity.ts';
import type { InputRecord } from '../model/inputs.ts';
import type { TestPatterns } from '../model/record.ts';
import type { SlowWay } from '../model/slow-way.ts';
import type { Unchecked } from '../model/unchecked.ts';
import type { Replacement, Variant } from '../model/variant.ts';
import type { Launch, Workspace } from '../model/workspace.ts';
import type { Manifest } from '../project/manifest.ts';
import type { TestTool } from './discovery/test-tool.ts';

/**
 * What an adapter offers. Everything that is particular to one test runner lies behind it.
 * Every command loads this object, so `open` imports the code of a session only when it is called.
 */
export interface Runner extends TestTool {
  /** True if paths on its command line only narrow what its config collects. False if they can add files. */
  argumentsOnlyFilter: boolean;
  /** Its files that load in other processes: each name in `dist/`, with the source that the bundler builds it from. */
  buildEntries: Record<string, string>;
  /** What its tests import, if that is not its `package`. */
  module?: string;
  /** How to start it where no script, config or setting says so. By default, without arguments. */
  guessedLaunch?(manifest: Manifest): Pick<Launch, 'args' | 'nodeOptions'>;
  /** What a wrapper may pass that keeps a file without tests from failing. A launch behind an unknown wrapper gets it. */
  wrappedArguments?: string[];
  /** The paths and patterns that a launch names as tests, and that match nothing in the workspace's folder. */
  missingPaths?(folder: string, launch: Launch): string[];
  /** Finds the install that a folder would use. Throws a `Refusal` if there is none, or it is unsupported. */
  install(folder: string): RunnerInstall;
  /** Loads the workspace's config in an executor process. Throws a `Refusal` if it does not load. */
  open(options: SessionOptions): Promise<Session>;
  /**
   * Like `open`, for the slow way: a new process for every run, and as few of the runner's internals as will do.
   * Absent if `open` works like that already.
   */
  openSlowly?(options: SessionOptions): Promise<Session>;
  /** Opens a session that reads the runner's own report: whole files, no variants, and only plain assertions. */
  openReport?(options: SessionOptions): Promise<Session>;
  /** Writes a tiny project that uses the install into an empty folder, and says what it must show. */
  writeCanaries(folder: string, install: RunnerInstall): Canaries;
}

export interface RunnerInstall {
  /** For people, such as `Vitest 4.1.12`. */
  label: string;
  folder: string;
  /** The runner's own program, if it does not run in Node. */
  program?: string;
  /** If the install is too old for the fast way, the version that it needs, such as `Jest 29 or later`. */
  fastNeeds?: string;
  /** The same, if it is too old for the slow way as well. Only its report can be read then. */
  needs?: string;
  /** Given if Yarn's Plug'n'Play provides the install: the folder of that project. It gets the slow way. */
  pnpFolder?: string;
  /** The files whose content decides how the runner behaves. */
  contents(): string[];
}

export interface SessionOptions {
  /** The tree to run in: the project's root, or an arm. A real, absolute path. */
  root: string;
  workspace: Workspace;
  launch: Launch;
  install: RunnerInstall;
  /** Variables on top of Redproof's own and below the launch's. */
  env: Record<string, string>;
  /**
   * Load project modules with function probes (`instrument` in `runtime/`) wherever the transforms
   * allow it (see `keepsBodiesLocal`). A variant's text is always loaded as it is given.
   */
  record: boolean;
  /** How long loading the config may take. */
  limitMs: number;
  /** Aborting ends every process of the session and rejects what is pending. */
  signal: AbortSignal;
}

export interface CollectedFile extends TestFile {
  /** The root-relative folder of the runner project that collects it. */
  projectFolder: string;
  /** A type checker judges its tests, and nothing executes them. */
  isTypeTest?: true;
}

export interface Session {
  /** The files that this launch would run, once for each runner project that collects them. */
  readonly testFiles: readonly CollectedFile[];
  /** Files that the runner collects and Redproof cannot run, such as those of a custom pool. */
  readonly unsupported: readonly UnsupportedFile[];
  /** The root-relative set-up files of all its runner projects, global set-up included. */
  readonly setupFiles: readonly string[];
  /** The include and exclude patterns with which the runner chose `testFiles`. */
  readonly patterns: readonly TestPatterns[];
  /**
   * What decided `testFiles`: what loading the config read, and the runner's own manifest, all
   * `by: 'shared'`. The facts of each run repeat those, with what the global set-up read. Manifests,
   * lockfiles, `tsconfig` files and the imports that a module spells out are added when a record is sealed.
   */
  readonly inputs: InputRecord;
  /** True if, in every transform, an edit inside one function changes only that function's output. Function probes need that. */
  readonly keepsBodiesLocal?: boolean;
  /** True if a transform checks types. A mutant with a type error then fails to load from disk, but would load behind a run-time switch. */
  readonly checksTypes?: boolean;
  /** True if one process makes many plain runs, so that starting another pays only when much work remains. */
  readonly sharesProcesses?: boolean;
  /** The label of an install that is read through its own report, for being too old. */
  readonly readsReportOf?: string;
  /** What can fail the launch's own command and is in no run's facts. */
  readonly unchecked?: readonly Unchecked[];
  /** Set by the engine if the session runs the slow way. */
  readonly slowWay?: SlowWay;
  worker(): Worker;
  /**
   * Makes the session see what was edited since it opened: the text of modules, and nothing else.
   * False if it cannot, and must be closed. No run may be starting meanwhile.
   */
  refresh(): Promise<boolean>;
  /**
   * Starts processes ahead until `count` are waiting, so that the next runs which need a new one,
   * of this file or one like it, begin sooner. It runs no test and no global set-up.
   */
  spare?(file: TestFile, count: number): void;
  close(): Promise<void>;
}

export interface UnsupportedFile extends TestFile {
  /** What it needs, such as `the custom pool workers`. */
  needs: string;
}

/**
 * Runs test files one after another. Its first run has a new process. A runner may keep that
 * process warm for later runs while it stays clean; `runInProcess` in the facts tells.
 */
export interface Worker {
  /** A hang or a crash is a fact, not a rejection. */
  run(request: RunRequest): Promise<RunFacts>;
  close(): void;
}

export interface RunRequest extends Choice {
  file: TestFile;
  variant: Variant;
  limit: Limit;
  /**
   * Has the engine guard the run and undo what it changes. A `baseline` is unmutated and may do
   * anything. A `changed` run may do only what the baselines of its test file did.
   */
  guard?: 'baseline' | 'changed';
  /** What the baseline did, where that ran in another session. */
  effects?: SideEffects;
  /** Set by the engine for a guarded run. An adapter only hands it to its `TestProcess`. */
  rules?: GuardRules;
}

/** When the watchdog ends a run that reports nothing. */
export interface Limit {
  stepMs: number;
  /** Shorter limits for the bodies of quick tests in a slow file, by `testKey`. */
  bodyMs?: Record<string, number>;
  /** If true, a test or hook whose own timeout is longer gets that. If false, a hang is only a suspicion. */
  honourTimeouts: boolean;
}

export interface Canaries {
  launch: Launch;
  checks: Canary[];
}

/** A test file whose tests all pass, and each end in one known way under a mutation. */
export interface Canary {
  file: string;
  mutation: Replacement;
  /** The judge's outcome under the mutation for each test, by its name with ` > ` between the parts. */
  outcomes: Record<string, string>;
}
