// Decides whether a folder is a workspace, which runner it uses, and how that runner is started.
import { existsSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Launch, Workspace } from '../../model/workspace.ts';
import { readManifest } from '../../project/manifest.ts';
import { rootRelative, staysInside } from '../../project/paths.ts';
import type { Settings, WorkspaceSettings } from '../../project/settings.ts';
import {
  configuredRunners,
  installedRunners,
  isSupported,
  runnerMeantBy,
  runnerOfConfig,
} from './markers.ts';
import { DEFAULT_RUNNER } from '../registry.ts';
import { invocationsOf, type Invocation } from './test-script.ts';

/** Caches the workspaces by folder. Each command reads the settings anew, so the cache lasts for one command. */
const remembered = new WeakMap<Settings, Map<string, Workspace[]>>();

/** The workspaces at or above a root-relative file, nearest first. Executes no project code. */
export function workspacesAbove(root: string, settings: Settings, file: string): Workspace[] {
  if (!staysInside(file)) return [];
  const marked = markedFrom(root, settings, posix.dirname(file));
  if (marked.length > 0) return marked;
  const runner = installedRunners(readManifest(root))[0] ?? DEFAULT_RUNNER;
  return [{ name: '.', runner, launches: launchesOf([], runner), configOnly: false }];
}

/** The workspace that a script, a config or the settings make of this very folder. */
export function markedWorkspace(root: string, settings: Settings, name: string): Workspace | undefined {
  const [nearest] = markedFrom(root, settings, name);
  return nearest?.name === name ? nearest : undefined;
}

/** The scripts of a folder's package whose runners Redproof starts. */
export function followedScripts({ workspaces }: Settings, name: string): string[] {
  return (Object.hasOwn(workspaces, name) ? workspaces[name]?.scripts : undefined) ?? ['test'];
}

function markedFrom(root: string, settings: Settings, name: string): Workspace[] {
  const known = remembered.get(settings) ?? new Map<string, Workspace[]>();
  remembered.set(settings, known);
  const key = `${root}\0${name}`;
  let workspaces = known.get(key);
  if (!workspaces) {
    const outer = name === '.' ? [] : markedFrom(root, settings, posix.dirname(name));
    const own = isOwnFolder(root, name) ? workspaceAt(root, name, settings, outer[0]) : undefined;
    workspaces = own ? [own, ...outer] : outer;
    known.set(key, workspaces);
  }
  return workspaces;
}

/** False for a folder behind a link, because it lies outside the root or is also found at its real path. */
function isOwnFolder(root: string, name: string): boolean {
  const path = join(root, name);
  return existsSync(path) && rootRelative(realpathSync(root), realpathSync(path)) === name;
}

function workspaceAt(
  root: string,
  name: string,
  settings: Settings,
  outer?: Workspace,
): Workspace | undefined {
  const folder = join(root, name);
  const manifest = readManifest(folder);
  const invocations = followedScripts(settings, name).flatMap((script) =>
    invocationsOf(folder, manifest.scripts, script),
  );
  const scripted = invocations.map(({ runner }) => runner);
  const marked = [...scripted, ...configuredRunners(folder, manifest)];
  const installed = installedRunners(manifest);
  // A config for browser tests often lies beside unit tests whose runner needs none.
  const detected =
    marked.find(isSupported) ??
    scripted[0] ??
    (marked.length > 0 ? (installed.find(isSupported) ?? marked[0]) : undefined);

  const given = Object.hasOwn(settings.workspaces, name) ? settings.workspaces[name] : undefined;
  if (!given) {
    if (!detected) return undefined;
    return {
      name,
      runner: detected,
      launches: launchesOf(invocations, detected),
      configOnly: !scripted.includes(detected),
    };
  }
  const runner =
    (given.runner === undefined ? runnerOfConfig(given.config ?? '') : runnerMeantBy(given.runner)) ??
    detected ??
    installed[0] ??
    outer?.runner ??
    installedRunners(readManifest(root))[0] ??
    DEFAULT_RUNNER;
  return {
    name,
    runner,
    launches: launchesOf(invocations, runner, given),
    configOnly: false,
    jobs: given.jobs,
  };
}

function launchesOf(invocations: Invocation[], runner: string, given?: WorkspaceSettings): Launch[] {
  const scripted = invocations.filter((found) => found.runner === runner).map(({ launch }) => launch);
  const launches = (scripted.length > 0 ? scripted : [{ args: [], env: {}, nodeOptions: [] }]).map((launch) =>
    given ? overridden(launch, given) : launch,
  );
  return [...new Map(launches.map((launch) => [JSON.stringify(launch), launch])).values()];
}

function overridden(launch: Launch, given: WorkspaceSettings): Launch {
  return {
    args: launch.args,
    env: { ...launch.env, ...given.env },
    nodeOptions: [...launch.nodeOptions, ...given.nodeOptions],
    config: given.config,
    patterns: given.tests,
  };
}
