// Warns of the workspaces that run the slow way, and of what their test scripts check and Redproof does not.
import type { Context } from '../../experiment/context.ts';
import { slowWayWarning } from '../../model/slow-way.ts';
import { uncheckedWarning, type Unchecked } from '../../model/unchecked.ts';
import type { Warning } from '../../model/warning.ts';
import { isUnder } from '../../project/paths.ts';
import type { LaunchFiles } from './launch-files.ts';
import type { ProjectSnapshot } from './project-snapshot.ts';

/** Goes by the sessions that this command opened, and by the stored listings for the others. */
export function slowWayWarnings(snapshot: ProjectSnapshot, context: Context): Warning[] {
  const stored = launchesIn(snapshot, context).flatMap(({ workspace, listing }) =>
    listing?.slowWay ? [[workspace.name, listing.slowWay] as const] : [],
  );
  return [...new Map([...stored, ...context.slowWays])].map(([name, way]) => slowWayWarning(name, way));
}

export function uncheckedWarnings(snapshot: ProjectSnapshot, context: Context): Warning[] {
  const byWorkspace = new Map<string, Set<Unchecked>>();
  for (const { workspace, listing } of launchesIn(snapshot, context)) {
    const hasSnapshots = (): boolean =>
      snapshot.checker.files().some((file) => file.endsWith('.snap') && isUnder(workspace.name, file));
    for (const code of listing?.unchecked ?? []) {
      if (code === 'obsolete-snapshots-in-ci' && !process.env['CI']) continue;
      if (code.startsWith('obsolete-snapshots') && !hasSnapshots()) continue;
      byWorkspace.set(workspace.name, (byWorkspace.get(workspace.name) ?? new Set<Unchecked>()).add(code));
    }
  }
  return [...byWorkspace].map(([name, codes]) => uncheckedWarning(name, [...codes]));
}

function launchesIn(snapshot: ProjectSnapshot, context: Context): LaunchFiles[] {
  return snapshot.allLaunchFiles().filter(({ workspace: { name } }) => name === (context.workspace ?? name));
}
