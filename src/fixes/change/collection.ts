// Asks the runners of an arm whether they collect a file as a test.
import type { Engine, Target } from '../../experiment/engine.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Session } from '../../runners/contract.ts';
import { workspacesAbove } from '../../runners/discovery/discovery.ts';

/** How the runners of an arm see a file. */
export interface Collected {
  /** The workspace that runs the file or, if none does, the nearest one. */
  workspace: string;
  targets: Target[];
  /** Why its workspace cannot be run. */
  refusal?: Refusal;
}

export async function collect(engine: Engine, file: string): Promise<Collected> {
  const workspace = nearestWorkspace(engine, file);
  try {
    const targets = await engine.targets(file);
    return { workspace: targets[0]?.workspace.name ?? workspace, targets };
  } catch (error) {
    if (!(error instanceof Refusal) || engine.options.signal.aborted) throw error;
    return { workspace, targets: [], refusal: error };
  }
}

export function nearestWorkspace({ options: { root, settings } }: Engine, file: string): string {
  return workspacesAbove(root, settings, file)[0]?.name ?? '.';
}

/** The sessions of the workspaces around a file. Those that cannot be run are left out. */
export async function sessionsAround(engine: Engine, file: string): Promise<Session[]> {
  const { root, settings } = engine.options;
  const workspaces = workspacesAbove(root, settings, file);
  const own = workspaces.findIndex(({ configOnly }) => !configOnly);
  const opened = await Promise.allSettled(
    workspaces
      .slice(0, own === -1 ? undefined : own + 1)
      .flatMap((workspace) => workspace.launches.map((launch) => engine.session(workspace, launch))),
  );
  return opened.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
}
