// Has the project's Bun read `bunfig.toml` and collect the test files. No code of the project runs for that.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import type { TestPatterns } from '../../model/record.ts';
import { runToEnd } from '../../process/run-to-end.ts';
import { isInstalled, realPath, rootRelative } from '../../project/paths.ts';
import { splitPatterns } from '../../project/patterns.ts';
import { Resolver } from '../../project/resolver.ts';
import type { SessionOptions } from '../contract.ts';
import { launchEnvironment } from '../shared/environment.ts';
import { testPatternsOf } from '../shared/listing.ts';
import { configFailed } from '../shared/refusals.ts';
import { readArguments, type Arguments } from './arguments.ts';

/** The members of `[test]` that only report, shuffle or repeat the tests. */
const DROPPED = /^(?:coverage.*|reporter|onlyFailures|randomize|seed|rerunEach|isolate|parallel)$/;
const TEST_FILES = '**/*{.,_}{test,spec}.{js,jsx,ts,tsx,mjs,cjs,mts,cts}';
const ENV_FILES = ['.env', '.env.local', '.env.test', '.env.test.local'];
/** `bun test` reads a filter like this as a path, and any other as a part of one. */
const PATH = /^(?:\.\.?[\\/]|[\\/]|[A-Za-z]:)/;

interface TestTable {
  preload?: string | string[];
  root?: string;
  pathIgnorePatterns?: string | string[];
  coverage?: boolean;
  coverageThreshold?: unknown;
  isolate?: unknown;
  retry?: number;
  timeout?: number;
}

export interface Config {
  args: Arguments;
  /** The config without its preloads, and without what Redproof drops. */
  bunfig: { test: TestTable };
  /** As they are written, in the order in which Bun loads them. */
  preloads: string[];
  /** The absolute paths of those that are the project's own. */
  setup: string[];
  /** The absolute paths of the files that Bun reads by itself. */
  data: string[];
  /** The absolute paths of the test files, in Bun's order. */
  paths: string[];
  patterns: TestPatterns;
  isolates: boolean;
  hasThresholds: boolean;
}

/** `scratch` is a folder for files of Redproof's own. Throws a `Refusal` if Bun rejects the config. */
export async function loadConfig(options: SessionOptions, scratch: string): Promise<Config> {
  const { root, workspace, launch } = options;
  const folder = join(root, workspace.name);
  const args = await readArguments(launch, async () =>
    (
      await Promise.all([['--help'], ['test', '--help']].map((words) => outputOf(options, words, scratch)))
    ).join(''),
  );
  const path = resolve(folder, args.config ?? 'bunfig.toml');
  const print = `console.log(JSON.stringify(Bun.TOML.parse(await Bun.file(${JSON.stringify(path)}).text())))`;
  const given = (
    args.config !== undefined || existsSync(path)
      ? JSON.parse(await outputOf(options, ['--eval', print], scratch))
      : {}
  ) as { test?: TestTable };
  const { preload = [], ...table } = given.test ?? {};
  const test = Object.fromEntries(Object.entries(table).filter(([name]) => !DROPPED.test(name))) as TestTable;
  const bunfig = { ...given, test };
  const preloads = [preload, args.preloads].flat();
  const resolver = new Resolver(root);
  const setup = preloads.flatMap((specifier) => {
    const found = resolver.resolve(posix.join(workspace.name, 'bunfig.toml'), specifier);
    const file = found.kind === 'project' ? join(root, found.file) : resolve(folder, specifier);
    return existsSync(file) && !isInstalled(file) ? realPath(file) : [];
  });
  const patterns = patternsOf(options, args, test);
  return {
    args,
    bunfig,
    preloads,
    setup,
    data: [path, ...[...ENV_FILES, ...args.envFiles].map((file) => resolve(folder, file))],
    paths: launch.patterns ? matching(folder, patterns) : await collect(options, args, bunfig, scratch),
    patterns,
    isolates: args.isolates || !!table.isolate,
    hasThresholds: table.coverageThreshold !== undefined && (args.hasCoverage || !!table.coverage),
  };
}

/** Runs `bun test` with a plugin that notes each test file, and gives Bun an empty text in its place. */
async function collect(
  options: SessionOptions,
  args: Arguments,
  bunfig: Config['bunfig'],
  scratch: string,
): Promise<string[]> {
  const [list, preload, config] = ['files', 'list.cjs', 'list.json'].map((name) => join(scratch, name)) as [
    string,
    string,
    string,
  ];
  writeFileSync(list, '');
  writeFileSync(
    preload,
    `Bun.plugin({ name: 'list', setup: (build) => build.onLoad({ filter: /./ }, ({ path }) => {
      require('node:fs').appendFileSync(${JSON.stringify(list)}, JSON.stringify(path) + '\\n');
      return { contents: '', loader: 'js' };
    }) });`,
  );
  writeFileSync(config, JSON.stringify({ ...bunfig, test: { ...bunfig.test, preload: [preload] } }));
  const words = ['test', `--config=${config}`, '--pass-with-no-tests', ...args.options, ...args.filters];
  const listed = (): string[] => readFileSync(list, 'utf8').split('\n').slice(0, -1);
  // With a pattern for the names of tests, Bun fails for having found none.
  await outputOf(options, words, join(options.root, options.workspace.name), () => listed().length > 0);
  return listed().map((line) => JSON.parse(line) as string);
}

function patternsOf(
  { root, workspace, launch }: SessionOptions,
  { filters }: Arguments,
  test: TestTable,
): TestPatterns {
  const folder = join(root, workspace.name);
  const below = (path: string): string => escapePath(rootRelative(folder, resolve(folder, path)));
  const paths = filters.filter((filter) => PATH.test(filter));
  const own =
    paths.length > 0
      ? paths.flatMap((path) => [below(path), posix.join(below(path), TEST_FILES)])
      : [posix.join(below(test.root ?? '.'), TEST_FILES)];
  const { include, exclude: unwanted } = splitPatterns(launch.patterns ?? own);
  const exclude = ['**/node_modules', '**/.*', ...unwanted, ...[test.pathIgnorePatterns ?? []].flat()];
  return testPatternsOf(
    workspace.name,
    { include, exclude },
    launch.patterns || paths.length > 0 ? [] : filters,
  );
}

function matching(cwd: string, { include, exclude }: TestPatterns): string[] {
  const [wanted = [], ignore] = [include, exclude].map((list) =>
    list.flatMap((one) => ('glob' in one ? one.glob : [])),
  );
  return globSync(wanted, { cwd, ignore, expandDirectories: false })
    .toSorted()
    .map((file) => join(cwd, file));
}

/** What Bun prints to its standard output. It must succeed, unless `isDone` says that it has done its work. */
async function outputOf(
  options: SessionOptions,
  words: string[],
  cwd: string,
  isDone = (): boolean => false,
): Promise<string> {
  const { install, signal, limitMs } = options;
  const { exitCode, how, printed, tail } = await runToEnd(install.program ?? '', words, {
    cwd,
    env: launchEnvironment(options),
    limitMs,
    signal,
    keep: ['stdout'],
  });
  if (exitCode === 0 || isDone()) return printed;
  throw configFailed(options, `Bun ${how}. ${tail}`.trim());
}
