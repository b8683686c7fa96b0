// Decides whether a folder is a workspace, which runner it uses, and how that runner is started.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isTestSide } from '../../model/test-side.ts';
import type { Workspace } from '../../model/workspace.ts';
import { projectFiles } from '../../project/files.ts';
import { readManifest } from '../../project/manifest.ts';
import { realPath, rootRelative, staysInside } from '../../project/paths.ts';
import type { Settings, WorkspaceEntry } from '../../project/settings.ts';
import {
  configuredRunners,
  installedRunners,
  isSupported,
  runnerMeantBy,
  runnerOfConfig,
} from './markers.ts';
import { DEFAULT_RUNNER } from '../registry.ts';
import { importedRunner } from './evident-tests.ts';
import { launchesOf } from './launches.ts';
import { invocationsOf } from './test-script.ts';

/** Caches the workspaces by folder. Each command reads the settings anew, so the cache lasts for one command. */
const remembered = new WeakMap<Settings, Map<string, Workspace[]>>();

/** The workspaces at or above a root-relative file, nearest first. Executes no project code. */
export function workspacesAbove(root: string, settings: Settings, file: string): Workspace[] {
  if (!staysInside(file)) return [];
  const marked = markedFrom(root, settings, posix.dirname(file));
  return marked.length > 0 ? marked : cached(settings, root, () => [unmarkedRoot(root, settings)]);
}

/** The workspace that a script, a config or the settings make of this very folder. */
export function markedWorkspace(root: string, settings: Settings, name: string): Workspace | undefined {
  const [nearest] = markedFrom(root, settings, name);
  return nearest?.name === name ? nearest : undefined;
}

/** The scripts of a folder's package whose runners Redproof starts. */
export function followedScripts(settings: Settings, name: string): string[] {
  return [...new Set(entriesFor(settings, name)?.flatMap(scriptsOf) ?? scriptsOf(undefined))];
}

/** The entries that the settings have for a folder, if any. */
export function entriesFor({ workspaces }: Settings, name: string): WorkspaceEntry[] | undefined {
  return Object.hasOwn(workspaces, name) ? workspaces[name]?.entries : undefined;
}

function scriptsOf(entry: WorkspaceEntry | undefined): string[] {
  return entry?.scripts ?? ['test'];
}

function cached(settings: Settings, key: string, find: () => Workspace[]): Workspace[] {
  const known = remembered.get(settings) ?? new Map<string, Workspace[]>();
  remembered.set(settings, known);
  const workspaces = known.get(key) ?? find();
  known.set(key, workspaces);
  return workspaces;
}

function unmarkedRoot(root: string, settings: Settings): Workspace {
  const manifest = readManifest(root);
  const isOwn = (file: string): boolean =>
    isTestSide(file) && markedFrom(root, settings, posix.dirname(file)).length === 0;
  const runner =
    installedRunners(manifest)[0] ?? importedRunner(root, projectFiles(root).filter(isOwn)) ?? DEFAULT_RUNNER;
  // Without a `test` script, the first one such as `test:integration` says more than a guess could.
  const others = manifest.scripts.has('test') ? [] : [...manifest.scripts.keys()];
  const invocations = others
    .filter((script) => script.startsWith('test:'))
    .map((script) => invocationsOf(root, manifest.scripts, script).filter((found) => found.runner === runner))
    .find((found) => found.length > 0);
  const launches = launchesOf(
    [{ runner, invocations: invocations ?? [], isConfigured: false }],
    root,
    manifest,
  );
  return { name: '.', runner, launches, configOnly: false };
}

function markedFrom(root: string, settings: Settings, name: string): Workspace[] {
  return cached(settings, `${root}\0${name}`, () => {
    const outer = name === '.' ? [] : markedFrom(root, settings, posix.dirname(name));
    const own = isOwnFolder(root, name) ? workspaceAt(root, name, settings, outer[0]) : undefined;
    return own ? [own, ...outer] : outer;
  });
}

/** False for a folder behind a link, because it lies outside the root or is also found at its real path. */
function isOwnFolder(root: string, name: string): boolean {
  const path = join(root, name);
  return existsSync(path) && rootRelative(realPath(root), realPath(path)) === name;
}

function workspaceAt(
  root: string,
  name: string,
  settings: Settings,
  outer?: Workspace,
): Workspace | undefined {
  const folder = join(root, name);
  const manifest = readManifest(folder);
  const [configured, installed] = [configuredRunners(folder, manifest), installedRunners(manifest)];
  const entries = entriesFor(settings, name);

  const suites = (entries ?? [undefined]).flatMap((entry) => {
    const invocations = scriptsOf(entry).flatMap((script) => invocationsOf(folder, manifest.scripts, script));
    const scripted = invocations.map(({ runner }) => runner);
    const marked = [...scripted, ...configured];
    // A config for browser tests often lies beside unit tests whose runner needs none.
    const detected =
      marked.find(isSupported) ??
      scripted[0] ??
      (marked.length > 0 ? (installed.find(isSupported) ?? marked[0]) : undefined);
    const runner = entry
      ? (runnerGivenBy(entry) ??
        detected ??
        installed[0] ??
        outer?.runner ??
        installedRunners(readManifest(root))[0] ??
        DEFAULT_RUNNER)
      : detected;
    return runner ? [{ runner, entry, invocations, isConfigured: configured.includes(runner) }] : [];
  });
  // An entry for a tool that Redproof cannot run must not hide the others.
  const runnable = suites.filter(({ runner }) => isSupported(runner));
  const [first] = [...runnable, ...suites];
  if (!first) return undefined;
  return {
    name,
    runner: first.runner,
    launches: launchesOf(runnable.length > 0 ? runnable : [first], folder, manifest),
    configOnly: !entries && !first.invocations.some(({ runner }) => runner === first.runner),
    ...(entries && { jobs: settings.workspaces[name]?.jobs }),
  };
}

export function runnerGivenBy({ runner, config = '' }: WorkspaceEntry): string | undefined {
  return runner === undefined ? runnerOfConfig(config) : runnerMeantBy(runner);
}
