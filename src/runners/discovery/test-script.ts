// Follows a package's test script through wrappers and other scripts to the runners that it starts.
import type { Launch } from '../../model/workspace.ts';
import { layered, variableIn } from '../../process/variables.ts';
import { variablesLoadedBy } from './env-files.ts';
import { testFilesRunBy } from './evident-tests.ts';
import { commandWrappedBy, runnerStartedBy } from './markers.ts';
import { readNodeCommand, wordsOf } from './node-command.ts';
import { stepsOf, type Step } from './package-commands.ts';
import { DEFAULT_RUNNER, runnerNamed } from '../registry.ts';
import { scriptEnvironment, setVariables } from '../shared/environment.ts';
import { commandsOf, shellOf, type PackageScripts } from './script-shell.ts';
import { expand } from './shell-line.ts';

/** One start of a runner by a test script. */
export interface Invocation {
  runner: string;
  launch: Launch;
  /** The script whose own line holds the command. */
  script: string;
}

interface ShellState extends PackageScripts {
  /** The scripts that led here, so that a circle of them ends. */
  callers: string[];
  /** A variable that has been removed is undefined. */
  env: Record<string, string | undefined>;
  nodeOptions: string[];
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=([^]*)$/;

/** Programs that run the command at the end of their own words. */
const WRAPPERS = new Set([
  'c8',
  'nyc',
  'dotenv',
  'dotenvx',
  'env-cmd',
  'xvfb-run',
  'time',
  'timeout',
  'nice',
  'exec',
  'cross-env',
  'env',
]);

/** Every runner that a package's script starts in its own folder, in order. Executes nothing. */
export function invocationsOf(
  folder: string,
  scripts: ReadonlyMap<string, string>,
  script = 'test',
): Invocation[] {
  return inStep({ script, args: [] }, { folder, scripts, callers: [], env: {}, nodeOptions: [] });
}

/** Whether one command of a script starts a runner. */
export function startsRunner(words: string[], folder: string, scripts: ReadonlyMap<string, string>): boolean {
  return inCommand(words, { folder, scripts, callers: [], env: {}, nodeOptions: [] }).length > 0;
}

function inStep(step: Step, scope: ShellState): Invocation[] {
  if ('words' in step) return inCommand(step.words, scope);
  if ('line' in step) return inLine(step.line, [], scope);
  const line = scope.scripts.get(step.script);
  if (line === undefined || scope.callers.includes(step.script)) return [];
  return inLine(line, step.args, { ...scope, callers: [...scope.callers, step.script] });
}

function inLine(line: string, args: string[], scope: ShellState, shell = shellOf(line, scope)): Invocation[] {
  const commands = commandsOf(line, shell, (name) =>
    variableIn(scriptEnvironment(scope.folder, { CD: scope.folder }, scope.env), name),
  );
  const found: Invocation[] = [];
  const env = { ...scope.env };
  let elsewhere = false;
  for (const command of commands) {
    // Copying the environment is slow, and every script of every package is read.
    const variables = line.includes('$') ? scriptEnvironment(scope.folder, { PWD: scope.folder }, env) : {};
    const words = expand(command, variables);
    const [name, ...rest] = command === commands.at(-1) ? [...words, ...args] : words;
    if (name === 'cd') elsewhere = !/^\.\/?$/.test(rest[0] ?? '');
    else if (name === 'export') Object.assign(env, ...rest.map(assignmentIn));
    else if (name === 'unset') Object.assign(env, ...(rest[0] === '-f' ? [] : rest.map(removalIn)));
    else if (name !== undefined && !elsewhere)
      found.push(...inCommand([name, ...rest], { ...scope, env: { ...env } }));
  }
  return found;
}

function inCommand([first, ...words]: string[], scope: ShellState): Invocation[] {
  if (first === undefined) return [];
  const assigned = assignmentIn(first);
  if (assigned) return inCommand(words, { ...scope, env: { ...scope.env, ...assigned } });

  const name = programName(first);
  const started = runnerStartedBy(name, words);
  if (started) return [invocation(started, scope)];
  const wrapped = commandWrappedBy(name, words);
  if (wrapped) return inCommand(wrapped, scope);
  if (name === 'node') return inNode(words, scope);
  if (name === 'tsx') return inNode(['--import', 'tsx', ...words], scope);
  if (name === 'cross-env-shell') return inLine(words.join(' '), [], scope, 'sh');
  if (/^(?:ba|z)?sh$/.test(name) && words[0] === '-c') return inLine(words[1] ?? '', [], scope, 'sh');
  if (name === 'cmd' && /^\/c$/i.test(words[0] ?? ''))
    return inLine(words.slice(1).join(' '), [], scope, 'cmd');
  if (WRAPPERS.has(name)) return inWrapper(name, words, scope);
  return (stepsOf(name, words, scope.scripts) ?? []).flatMap((step) => inStep(step, scope));
}

function inNode(words: string[], scope: ShellState): Invocation[] {
  const [first, script, ...args] = words;
  if (first === '--run' && script) return inStep({ script, args: args.slice(1) }, scope);
  const runner = runnerNamed(DEFAULT_RUNNER);
  const testFiles = runner ? testFilesRunBy(scope.folder, words.at(-1) ?? '', runner) : [];
  // Reading the options may cost a process, and most `node` commands run no tests.
  if (testFiles.length === 0 && !words.some((word) => word === '--test' || word.includes('node_modules')))
    return [];
  const { runsTests, testOptions, nodeOptions, rest } = readNodeCommand(words);
  const inner = { ...scope, nodeOptions: [...scope.nodeOptions, ...wordsOf(nodeOptions)] };
  if (runsTests)
    return [invocation({ runner: DEFAULT_RUNNER, args: [...wordsOf(testOptions), ...rest] }, inner)];
  if (testFiles.length > 0 && rest.length === 1)
    return [invocation({ runner: DEFAULT_RUNNER, args: [...wordsOf(testOptions), ...testFiles] }, inner)];
  // A script of the project's own may be called `jest.js` and do anything.
  return rest[0]?.includes('node_modules') ? inCommand(rest, inner) : [];
}

/** A wrapper's own options are not known, so its command is the first tail of its words that starts a runner. */
function inWrapper(name: string, words: string[], scope: ShellState): Invocation[] {
  for (const [index, word] of words.entries()) {
    if (word.startsWith('-')) continue;
    const loaded = variablesLoadedBy(
      name,
      words.slice(0, index),
      scope.folder,
      setVariables({ ...process.env, ...scope.env }),
    );
    const found = inCommand(words.slice(index), { ...scope, env: { ...scope.env, ...loaded } });
    if (found.length > 0) return found;
    if (ASSIGNMENT.test(word) || stepsOf(programName(word), [], scope.scripts)) break;
  }
  return [];
}

function invocation(
  { runner, args }: { runner: string; args: string[] },
  { env, nodeOptions, callers }: ShellState,
): Invocation {
  const unset = Object.entries(layered(env)).flatMap(([name, value]) => (value === undefined ? name : []));
  const launch = { args, env: setVariables(layered(env)), ...(unset.length > 0 && { unset }), nodeOptions };
  return { runner, launch, script: callers.at(-1) ?? 'test' };
}

function assignmentIn(word: string): Record<string, string> | undefined {
  const [, name, value = ''] = ASSIGNMENT.exec(word) ?? [];
  return name === undefined ? undefined : { [name]: value };
}

function removalIn(word: string): Record<string, undefined> {
  return word.startsWith('-') ? {} : { [word]: undefined };
}

/** `vitest` for `./node_modules/vitest/vitest.mjs` and for `vitest@4`. */
function programName(word: string): string {
  return word.replace(/^.*[\\/]/, '').replace(/\.(?:[cm]?js|cmd|exe)$|(?<=.)@.*$/, '');
}
