import type { ProgressListener } from '../model/progress.ts';
import type { SlowWay } from '../model/slow-way.ts';
import type { Settings } from '../project/settings.ts';
import type { Rebuilder } from './builds/built-variant.ts';
import type { SessionLender } from './engine.ts';
import type { Slots } from './slots.ts';

/** What every part of one command shares. */
export interface Context {
  /** A real, absolute path. */
  root: string;
  /** The absolute folder that the user's relative paths start from: the root, or a folder in it. */
  cwd: string;
  /** The absolute path of the state folder, which may not exist yet. */
  stateDir: string;
  settings: Settings;
  slots: Slots;
  /** How long a run may stay silent when no earlier run tells how long it should take. */
  timeoutMs: number;
  /** A fresh process for every experiment. */
  isolate: boolean;
  /** Limits the command to the workspace in this root-relative folder. */
  workspace?: string;
  /** Given if the settings have a `prepare` command. */
  openRebuilder?: () => Rebuilder;
  /** By workspace: those that this command has opened the slow way. */
  slowWays: Map<string, SlowWay>;
  /** Given in the daemon, which keeps sessions open. `slots` are then the daemon's too. */
  lender?: SessionLender;
  signal: AbortSignal;
  onProgress: ProgressListener;
}
