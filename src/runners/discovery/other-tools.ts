import { stepsOf, type Step } from './package-commands.ts';
import { commandsOf, shellOf, type PackageScripts } from './script-shell.ts';
import { expand } from './shell-line.ts';

/** Programs that test scripts call for something other than this package's tests: to build, lint, delegate or say that there are none. */
const RUNS_NO_TESTS = new Set(
  `: true false echo exit export unset set SET Set rm rimraf mkdir cp del rd rmdir copy
  tsc tsgo vue-tsc svelte-check attw publint knip
  eslint oxlint biome prettier oxfmt standard xo stylelint tsup tsdown rollup webpack vite esbuild
  turbo nx lerna moon rush lage wsrun ultra workspace workspaces recursive`.split(/\s+/),
);

/** Tools that run type tests. A script may start one beside its runner. */
export const TYPE_TEST_TOOL = /^(?:tsd|tstyche)$/;

/** The commands of a package's script that may run tests, whether or not they start a known runner. */
export function otherCommandsOf(
  folder: string,
  scripts: PackageScripts['scripts'],
  script: string,
): string[][] {
  return toolsIn({ script, args: [] }, { folder, scripts }, []);
}

function toolsIn(step: Step, owner: PackageScripts, callers: string[]): string[][] {
  const { scripts } = owner;
  if ('script' in step) {
    const line = callers.includes(step.script) ? undefined : scripts.get(step.script);
    return line === undefined ? [] : toolsIn({ line }, owner, [...callers, step.script]);
  }
  if ('line' in step) {
    const commands = commandsOf(step.line, shellOf(step.line, owner), () => undefined).map((words) =>
      expand(words, {}),
    );
    const leaves = commands.findIndex(([name]) => name === 'cd');
    const here = leaves === -1 ? commands : commands.slice(0, leaves);
    return here.flatMap((words) => toolsIn({ words }, owner, callers));
  }
  const [program, ...words] = step.words;
  if (program === undefined || RUNS_NO_TESTS.has(program)) return [];
  const steps = /^(?:\w+=|(?:cross-)?env$)/.test(program) ? [{ words }] : stepsOf(program, words, scripts);
  return steps ? steps.flatMap((inner) => toolsIn(inner, owner, callers)) : [step.words];
}
