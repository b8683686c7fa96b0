// Turns what the scripts and the settings say of a folder's suites into the launches of its workspace.
import type { Launch } from '../../model/workspace.ts';
import type { Manifest } from '../../project/manifest.ts';
import type { WorkspaceEntry } from '../../project/settings.ts';
import { runnerNamed } from '../registry.ts';
import { SCRIPT_NAME } from '../shared/environment.ts';
import { isSupported } from './markers.ts';
import { otherCommandsOf } from './other-tools.ts';
import type { Invocation } from './test-script.ts';

/** What one entry of the settings stands for, or the `test` script where there is none. */
export interface Suite {
  runner: string;
  entry?: WorkspaceEntry;
  /** What its scripts start. */
  invocations: Invocation[];
  /** The folder holds a config of that runner. */
  isConfigured: boolean;
}

/** Each different start of a runner, in order. The first suite's runner is the workspace's own. */
export function launchesOf(suites: readonly Suite[], folder: string, manifest: Manifest): Launch[] {
  const launches = new Map<string, Launch>();
  for (const suite of suites) {
    for (const { runner, launch, script } of startsOf(suite, folder, manifest)) {
      const own = { ...overridden(launch, suite.entry), ...(runner !== suites[0]?.runner && { runner }) };
      const named = script === 'test' ? own : { ...own, env: { [SCRIPT_NAME]: script, ...own.env } };
      if (!launches.has(JSON.stringify(own))) launches.set(JSON.stringify(own), named);
    }
  }
  return [...launches.values()];
}

function startsOf(
  { runner, entry, invocations, isConfigured }: Suite,
  folder: string,
  manifest: Manifest,
): Invocation[] {
  // An entry that names a runner, a config or test files is about one runner.
  const isNarrow = (entry?.runner ?? entry?.config ?? entry?.tests) !== undefined;
  const scripted = invocations.filter(
    (found) => found.runner === runner || (!isNarrow && isSupported(found.runner)),
  );
  if (scripted.length > 0) return scripted;
  const bare: Launch = { args: [], env: {}, nodeOptions: [] };
  const isTold = isConfigured || (entry?.config ?? entry?.tests) !== undefined;
  const isWrapped =
    !entry && invocations.length === 0 && otherCommandsOf(folder, manifest.scripts, 'test').length > 0;
  const own = runnerNamed(runner);
  const base = isWrapped ? { ...bare, args: own?.wrappedArguments ?? [] } : bare;
  const launch: Launch = isTold
    ? { ...base, ...(isWrapped && { isWrapped }) }
    : { ...base, ...own?.guessedLaunch?.(manifest), isGuessed: true };
  return [{ runner, launch, script: 'test' }];
}

function overridden(launch: Launch, entry: WorkspaceEntry | undefined): Launch {
  if (!entry) return launch;
  return {
    ...launch,
    env: { ...launch.env, ...entry.env },
    nodeOptions: [...launch.nodeOptions, ...entry.nodeOptions],
    config: entry.config,
    patterns: entry.tests,
  };
}
