import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import type { Rebuilder } from '../../experiment/builds/built-variant.ts';
import type { Context } from '../../experiment/context.ts';
import { DEFAULT_TIMEOUT_MS } from '../../experiment/limits.ts';
import { Slots } from '../../experiment/slots.ts';
import type { ProgressListener } from '../../model/progress.ts';
import { Refusal } from '../../model/refusal.ts';
import { realPath, rootRelative, staysInside } from '../../project/paths.ts';
import { findRoot } from '../../project/root.ts';
import { readSettings, type Settings } from '../../project/settings.ts';
import { workspacesAbove } from '../../runners/discovery/discovery.ts';
import { recoverAbandoned } from '../../runtime/guard/recovery.ts';
import { stateFolderOf } from '../../store/state-folder.ts';
import { wholeNumber } from './usage.ts';

/** What every command accepts. */
export interface CommonOptions {
  /** The project's root. By default it is found from `cwd`. */
  root?: string;
  /** Where relative paths start. By default, the process's working folder. */
  cwd?: string;
  /** By default, the one that was last used for this root, else `.redproof` in it. */
  stateDir?: string;
  /** Keep to one workspace, named by its root-relative folder. */
  workspace?: string;
  /** The most test processes at once. By default, one a core. */
  jobs?: number;
  /** How long a test file may report nothing. By default, 180 seconds. */
  timeoutMs?: number;
  /** A fresh process for every experiment. */
  isolate?: boolean;
  /** Aborting ends every test process and rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: ProgressListener;
}

/** Node fires a longer timer at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Finds the root and reads its settings. Throws a `Refusal`. */
export function contextOf(options: CommonOptions): Context {
  options.signal?.throwIfAborted();
  const jobs = wholeNumber('jobs', options.jobs, 1);
  const timeoutMs = wholeNumber('timeout', options.timeoutMs, 1, MAX_TIMEOUT_MS) ?? DEFAULT_TIMEOUT_MS;
  // No command may look at files that a killed one left changed.
  recoverAbandoned();
  const start = resolve(options.cwd ?? '.');
  const root = findRoot(start, options.root);
  const cwd = existsSync(start) ? realPath(start) : root;
  const settings = readSettings(root);
  const context: Context = {
    root,
    cwd: staysInside(rootRelative(root, cwd)) ? cwd : root,
    stateDir: options.stateDir === undefined ? stateFolderOf(root) : resolve(cwd, options.stateDir),
    settings,
    slots: new Slots(jobs),
    timeoutMs,
    isolate: options.isolate ?? false,
    workspace:
      options.workspace === undefined ? undefined : workspaceNamed(root, settings, options.workspace),
    slowWays: new Map(),
    signal: options.signal ?? new AbortController().signal,
    onProgress: options.onProgress ?? ((): void => {}),
  };
  const { prepare } = settings;
  return prepare === undefined
    ? context
    : { ...context, openRebuilder: () => lazyRebuilder(context, prepare) };
}

/** Every command loads this file, and few ever build. */
function lazyRebuilder(context: Context, command: string): Rebuilder {
  let loaded: Promise<Rebuilder> | undefined;
  const load = async (): Promise<Rebuilder> =>
    new (await import('../../fixes/arms/rebuilder.ts')).ArmRebuilder(context, command);
  return {
    rebuild: async (sources, outputs) => (await (loaded ??= load())).rebuild(sources, outputs),
    close: async () => (await loaded)?.close(),
  };
}

function workspaceNamed(root: string, settings: Settings, given: string): string {
  const name = rootRelative(root, resolve(root, given.replaceAll('\\', '/')));
  const [nearest] = workspacesAbove(root, settings, posix.join(name, 'package.json'));
  if (nearest?.name === name) return name;
  throw new Refusal(
    'unknown-workspace',
    `There is no workspace ${given}.`,
    'Name a folder that has its own runner config or test script, relative to the root; the root itself is `.`.',
  );
}
