import { cmdCommands } from './cmd-line.ts';
import { stepsOf, type Step } from './package-commands.ts';
import { shellOf } from './script-shell.ts';
import { expand, parseCommands } from './shell-line.ts';

type Scripts = ReadonlyMap<string, string>;

/** Programs that test scripts call for something other than this package's tests: to build, lint, delegate or say that there are none. */
const RUNS_NO_TESTS = new Set(
  `: true false echo exit export set SET Set rm rimraf mkdir cp del rd rmdir copy
  tsc tsgo vue-tsc svelte-check attw publint knip
  eslint oxlint biome prettier oxfmt standard xo stylelint tsup tsdown rollup webpack vite esbuild
  turbo nx lerna moon rush lage wsrun ultra workspace workspaces recursive`.split(/\s+/),
);

/** Tools that run type tests. A script may start one beside its runner. */
export const TYPE_TEST_TOOL = /^(?:tsd|tstyche)$/;

/** The commands of a package's script that may run tests, whether or not they start a known runner. */
export function otherCommandsOf(scripts: Scripts, script: string): string[][] {
  return toolsIn({ script, args: [] }, scripts, []);
}

function toolsIn(step: Step, scripts: Scripts, callers: string[]): string[][] {
  if ('script' in step) {
    const line = callers.includes(step.script) ? undefined : scripts.get(step.script);
    return line === undefined ? [] : toolsIn({ line }, scripts, [...callers, step.script]);
  }
  if ('line' in step) {
    const commands =
      shellOf(step.line) === 'cmd'
        ? cmdCommands(step.line, () => undefined)
        : parseCommands(step.line).map((words) => expand(words, {}));
    const leaves = commands.findIndex(([name]) => name === 'cd');
    const here = leaves === -1 ? commands : commands.slice(0, leaves);
    return here.flatMap((words) => toolsIn({ words }, scripts, callers));
  }
  const [program, ...words] = step.words;
  if (program === undefined || RUNS_NO_TESTS.has(program)) return [];
  const steps = /^(?:\w+=|(?:cross-)?env$)/.test(program) ? [{ words }] : stepsOf(program, words, scripts);
  return steps ? steps.flatMap((inner) => toolsIn(inner, scripts, callers)) : [step.words];
}
