// Reports the tests of a folder that Redproof cannot run, as problems.
import { join, posix } from 'node:path';
import type { Problem } from '../../model/problem.ts';
import type { Workspace } from '../../model/workspace.ts';
import { hasSoundManifest, readManifest } from '../../project/manifest.ts';
import type { Settings } from '../../project/settings.ts';
import { entriesFor, followedScripts, runnerGivenBy } from './discovery.ts';
import { isSupported } from './markers.ts';
import { otherCommandsOf, TYPE_TEST_TOOL } from './other-tools.ts';
import { runnerNamed } from '../registry.ts';
import { howToSkip } from './skip.ts';
import { invocationsOf } from './test-script.ts';

/** What a folder's manifest and configs show that Redproof cannot run. `workspace` is the one that it marks, if any. */
export function uncoveredIn(
  root: string,
  settings: Settings,
  name: string,
  workspace: Workspace | undefined,
  hasManifest: boolean,
): Problem[] {
  const folder = join(root, name);
  if (hasManifest && !hasSoundManifest(folder)) return [unreadableManifest(name, 'package.json')];
  const { scripts } = readManifest(folder);
  const followed = followedScripts(settings, name);
  const entries = entriesFor(settings, name) ?? [];
  const started = new Set(workspace?.launches.map(({ runner = workspace.runner }) => runner));
  const tools = workspace
    ? [
        ...[
          workspace.runner,
          ...entries.flatMap((entry) => runnerGivenBy(entry) ?? []),
          ...followed.flatMap((script) => invocationsOf(folder, scripts, script)).map(({ runner }) => runner),
        ].filter((runner) => !isSupported(runner) || !started.has(runner)),
        ...followed
          .flatMap((script) => otherCommandsOf(folder, scripts, script))
          .flatMap(([program = '']) => (TYPE_TEST_TOOL.test(program) ? program : [])),
      ]
    : (otherCommandsOf(folder, scripts, 'test')[0] ?? []).slice(0, 1);
  const unsupported = [...new Set(tools)].map((tool): Problem => ({
    kind: 'unsupported-runner',
    reason: `${name === '.' ? 'The root' : name} runs tests with ${tool}, which ${isSupported(tool) ? 'no entry of its settings covers' : 'Redproof cannot run'}.`,
    next: `Run those tests yourself, or name a supported runner under "workspaces" in redproof.json. ${howToSkip(tool)}`,
    workspace: name,
    skip: tool,
  }));
  const idle = entries
    .flatMap((entry) => entry.scripts ?? [])
    .filter((script) => invocationsOf(folder, scripts, script).length === 0)
    .map((script): Problem => ({
      kind: 'no-tests',
      reason: `The settings name the script "${script}" of workspace ${name}, which ${scripts.has(script) ? 'starts no runner that Redproof knows' : 'does not exist'}.`,
      next: 'Correct "scripts" under "workspaces" in redproof.json.',
      workspace: name,
    }));
  const missing = (workspace?.launches ?? [])
    .flatMap(
      (launch) => runnerNamed(launch.runner ?? workspace?.runner ?? '')?.missingPaths?.(folder, launch) ?? [],
    )
    .map((path): Problem => ({
      kind: 'no-tests',
      reason: `The test script of workspace ${name} names ${path}, which matches no file.`,
      next: `Correct the script. If a build makes those tests, run the build first. ${howToSkip(path)}`,
      workspace: name,
      skip: path,
    }));
  return [...unsupported, ...idle, ...missing];
}

export function unreadableManifest(folder: string, name: string): Problem {
  return {
    kind: 'bad-manifest',
    reason: `${posix.join(folder, name)} cannot be read or parsed, so its tests may be missed.`,
    next: 'Mend it until the package manager accepts it.',
    workspace: folder,
  };
}

export function outsideRoot(workspace: string, path: string): Problem {
  return {
    kind: 'outside-root',
    reason: `${path} is declared as part of the project and lies outside the root, so it is not loaded.`,
    next: `Run its tests with Redproof there, or give --root a folder above both. ${howToSkip(path)}`,
    workspace,
    skip: path,
  };
}
