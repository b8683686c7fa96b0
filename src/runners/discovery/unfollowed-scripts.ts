// Finds the package scripts that run tests which Redproof's launches may not run. Executes nothing.
import { join, posix } from 'node:path';
import type { Launch, Workspace } from '../../model/workspace.ts';
import { readManifest } from '../../project/manifest.ts';
import type { Settings } from '../../project/settings.ts';
import { followedScripts, workspacesAbove } from './discovery.ts';
import { isSupported } from './markers.ts';
import { otherCommandsOf } from './other-tools.ts';
import { runnerNamed } from '../registry.ts';
import { SCRIPT_NAME } from '../shared/environment.ts';
import { invocationsOf, startsRunner, type Invocation } from './test-script.ts';

export interface UnfollowedScript {
  /** The root-relative folder of its package. */
  workspace: string;
  script: string;
  /** The runner or program that it starts. */
  tool: string;
  /** The value of the workspace's `scripts` setting that adds it. Null if Redproof cannot run it there. */
  scripts: string[] | null;
}

const ABOUT_TESTS = /(?:^|[^a-z])(?:tests?|specs?|e2e)(?:$|[^a-z])/i;

/** Words that change how a run is shown, and not which tests it runs. A script with any other difference is named. */
const SAME_TESTS =
  /^(?:run|watch|dev|-[uwi]|--(?:run|ui|ci|silent|verbose|runInBand|passWithNoTests|update\w*|(?:test-update-snapshots|(?:no-)?watch|inspect|(?:no-|experimental-test-)?coverage|(?:test-)?reporter).*))(?:=.*)?$/;
const SAME_TESTS_WITH_VALUE = /^--(?:test-)?reporters?(?:-destination)?$/;
const ADDS_TYPE_TESTS = '--typecheck';

/** `name` is the root-relative folder of a package. */
export function unfollowedScriptsIn(root: string, settings: Settings, name: string): UnfollowedScript[] {
  const folder = join(root, name);
  const { scripts } = readManifest(folder);
  const [nearest] = workspacesAbove(root, settings, posix.join(name, 'package.json'));
  const workspace = nearest?.name === name ? nearest : undefined;
  const followed = followedScripts(settings, name);
  const starting = followed.filter((script) => invocationsOf(folder, scripts, script).length > 0);
  // What a followed script starts is either run or listed as a problem.
  const known = new Set(followed.flatMap((script) => invocationsOf(folder, scripts, script)).map(keyOf));
  const named = new Set<string>();

  // A script such as `ci` that only calls `test:e2e` comes after it, and so is not named as well.
  const ordered = [...scripts.keys()].toSorted(
    (a, b) => Number(ABOUT_TESTS.test(b)) - Number(ABOUT_TESTS.test(a)),
  );
  return ordered.flatMap((script): UnfollowedScript[] => {
    const invocations = invocationsOf(folder, scripts, script);
    const others = invocations.filter((found) => !known.has(keyOf(found)) && !isRunBy(workspace, found));
    for (const other of others) known.add(keyOf(other));
    if (others[0]) {
      const { runner } = others[0];
      return [
        {
          workspace: name,
          script,
          tool: runner,
          scripts: isSupported(runner) ? [...starting, script] : null,
        },
      ];
    }
    // A followed script that starts no runner at all is listed as a problem, or as a wrapper.
    if (followed.includes(script) ? invocations.length === 0 : !ABOUT_TESTS.test(script)) return [];
    const step = otherCommandsOf(folder, scripts, script)
      .filter((words) => !startsRunner(words, folder, scripts) && !named.has(words.join(' ')))
      .find((words) => ABOUT_TESTS.test(words.join(' ')) || /^(?:test\W|e2e)/.test(script));
    if (!step) return [];
    named.add(step.join(' '));
    return [{ workspace: name, script, tool: step[0] ?? '', scripts: null }];
  });
}

/** Whether a launch of the workspace runs the same tests in the same way, or more of them. */
function isRunBy(workspace: Workspace | undefined, { runner, launch }: Invocation): boolean {
  const launches = workspace?.launches.filter((own) => (own.runner ?? workspace.runner) === runner) ?? [];
  const onlyFilters =
    (runnerNamed(runner)?.argumentsOnlyFilter ?? true) &&
    !essenceOf(launch.args).some((word) => word.startsWith('-'));
  const forms: Launch[] = onlyFilters ? [launch, { ...launch, args: [] }] : [launch];
  return launches
    .flatMap((own) => [own, { ...own, args: own.args.filter((word) => word !== ADDS_TYPE_TESTS) }])
    .some((own) => forms.some((form) => keyOf({ runner, launch: form }) === keyOf({ runner, launch: own })));
}

function keyOf({ runner, launch }: Omit<Invocation, 'script'>): string {
  // A guessed launch stands for the runner started without arguments.
  const { args, env, nodeOptions } = launch.isGuessed ? { ...launch, args: [], nodeOptions: [] } : launch;
  const variables = { ...env, [SCRIPT_NAME]: undefined };
  return JSON.stringify([runner, essenceOf(args), variables, launch.unset, essenceOf(nodeOptions)]);
}

function essenceOf(words: readonly string[]): string[] {
  return words.filter(
    (word, at) => !SAME_TESTS.test(word) && !SAME_TESTS_WITH_VALUE.test(words[at - 1] ?? ''),
  );
}
