// Lists what a user agrees to when starting the daemon, and finds the configs that appeared later.
import { mayNest } from '../freshness/results/ownership.ts';
import type { Problem } from '../model/problem.ts';
import type { Workspace } from '../model/workspace.ts';
import type { Settings } from '../project/settings.ts';
import { configsOf } from '../runners/discovery/configs.ts';
import { isSupported } from '../runners/discovery/markers.ts';
import type { Discovery } from '../runners/discovery/workspaces.ts';

/** What a person agrees to before the daemon runs any of the project's code. */
export interface TrustListing {
  root: string;
  stateDir: string;
  workspaces: { name: string; runner: string; configs: string[] }[];
  nonInputs: string[];
  nonInputVariables: string[];
}

export function trustListing(
  { root, stateDir, settings }: { root: string; stateDir: string; settings: Settings },
  { workspaces }: Discovery,
): TrustListing {
  return {
    root,
    stateDir,
    workspaces: workspaces
      .filter(({ runner }) => isSupported(runner))
      .map((workspace) => ({
        name: workspace.name,
        runner: workspace.runner,
        configs: configsOf(root, workspace),
      })),
    nonInputs: settings.nonInputs,
    nonInputVariables: settings.nonInputVariables,
  };
}

/**
 * Gives a problem for each workspace that would now execute a config which the user has not
 * trusted. The configs of its nested projects count too.
 */
export function untrusted(listing: TrustListing, { workspaces }: Discovery): Problem[] {
  const trusted = new Set(listing.workspaces.flatMap(({ configs }) => configs));
  const supported = workspaces.filter(({ runner }) => isSupported(runner));
  const newIn = (workspace: Workspace): string[] =>
    configsOf(listing.root, workspace).filter((config) => !trusted.has(config));
  const added = new Map(supported.map((workspace) => [workspace, newIn(workspace)]));
  return supported.flatMap((outer) => {
    const [config] = supported.flatMap((inner) =>
      inner === outer || mayNest(outer, inner) ? (added.get(inner) ?? []) : [],
    );
    if (config === undefined) return [];
    return {
      kind: 'untrusted-config',
      reason: `${config} was not in the listing that was trusted at start, so the daemon does not load workspace ${outer.name}.`,
      next: 'Read it, then run `redproof stop` and `redproof start`.',
      workspace: outer.name,
    };
  });
}
