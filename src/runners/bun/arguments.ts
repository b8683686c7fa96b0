// Reads the words after `bun test`. Bun's own help says which options take a value.
import type { Launch } from '../../model/workspace.ts';

/** These only report, watch, shuffle or repeat the tests, spread them over processes, or choose files by a shard or by history. */
const DROPPED =
  /^(?:-u|--(?:coverage.*|reporter.*|dots|only-failures|bail|randomize|seed|shard|changed|watch|hot|update-.*|rerun-each|timings|parallel.*|(?:no-)?isolate|pass-with-no-tests|inspect.*|aot))$/;
/** These take a value only after `=`. */
const MAY_LACK_VALUE = /^--(?:bail|changed|isolate|parallel|inspect.*)$/;
const PRELOADS = /^(?:-r|--preload|--require|--import)$/;
const CONFIG = /^(?:-c|--config)$/;

export interface Arguments {
  /** What every run gets. */
  options: string[];
  /** What only a plain run gets. */
  retries: string[];
  /** The paths, and the parts of paths, that choose the files. */
  filters: string[];
  preloads: string[];
  envFiles: string[];
  config?: string;
  timeoutMs?: number;
  /** `--isolate` and `--parallel` give each file globals and modules of its own. */
  isolates: boolean;
  isParallel: boolean;
  /** The launch measures coverage. */
  hasCoverage: boolean;
}

/** `help` gives the help texts of Bun and of `bun test`. */
export async function readArguments(launch: Launch, help: () => Promise<string>): Promise<Arguments> {
  const options: { name: string; value?: string }[] = [];
  const filters: string[] = [];
  const words = [...launch.args];
  let text: string | undefined;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === '--') continue;
    const [name = '', given] = word.split(/=(.*)/s, 2);
    if (!word.startsWith('-')) filters.push(word);
    else if (given !== undefined || words.length === 0 || MAY_LACK_VALUE.test(name))
      options.push({ name, value: given });
    else options.push({ name, value: takesValue(name, (text ??= await help())) ? words.shift() : undefined });
  }
  const valuesOf = (pattern: RegExp): string[] =>
    options.flatMap(({ name, value }) => (pattern.test(name) && value !== undefined ? value : []));
  const has = (wanted: string): boolean => options.some(({ name }) => name === wanted);
  const kept = options.filter(({ name }) => ![DROPPED, PRELOADS, CONFIG].some((one) => one.test(name)));
  const wordsOf = (isRetry: boolean): string[] =>
    kept
      .filter(({ name }) => (name === '--retry') === isRetry)
      .flatMap(({ name, value }) =>
        value === undefined ? name : name.startsWith('--') ? `${name}=${value}` : [name, value],
      );
  return {
    options: wordsOf(false),
    retries: wordsOf(true),
    filters,
    preloads: valuesOf(PRELOADS),
    envFiles: valuesOf(/^--env-file$/),
    config: launch.config ?? valuesOf(CONFIG).at(-1),
    timeoutMs: valuesOf(/^--timeout$/)
      .map(Number)
      .at(-1),
    isolates: has('--isolate') || (has('--parallel') && !has('--no-isolate')),
    isParallel: has('--parallel'),
    hasCoverage: options.some(({ name }) => name.startsWith('--coverage')),
  };
}

function takesValue(name: string, help: string): boolean {
  return [...help.matchAll(/^\s*(?:(-\w), )?(--[\w-]+)=</gm)].some((names) => names.includes(name));
}
