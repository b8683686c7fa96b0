import { join, resolve } from 'node:path';
import type { Launch } from '../../../model/workspace.ts';
import { scratchFolder } from '../../../process/scratch.ts';
import { isExclusion } from '../../../project/patterns.ts';
import { folderIn, requireIn, type ProjectConfig } from '../worker/internals.ts';
import type { Recording } from '../../shared/executor/recorder.ts';

type Argv = Record<string, unknown>;

export interface GlobalConfig {
  maxWorkers: number;
  collectCoverage: boolean;
  coverageThreshold?: object;
  filter?: string;
  globalSetup?: string;
  globalTeardown?: string;
}

export interface Instance {
  /** A `require` that resolves packages as `@jest/core` does. */
  require: NodeJS.Require;
  globalConfig: GlobalConfig;
  configs: ProjectConfig[];
  /** The test script's own patterns of files. */
  filters: string[];
  /** The plain command would collect coverage, and fail below a threshold. */
  hasThresholds: boolean;
  /** How many files the project allows to run at once, if it says. */
  maxWorkers: number | undefined;
}

interface JestConfig {
  readConfigs(argv: Argv, projects: string[]): Promise<Pick<Instance, 'globalConfig' | 'configs'>>;
  readInitialOptions?(config: unknown): Promise<{ config: { maxWorkers?: unknown } }>;
}

/** Options of a test script that choose among files by their history, write something, or wait for a person. */
const DROPPED =
  /^(?:o|onlyChanged|f|onlyFailures|lastCommit|changedSince|changedFilesWithAncestor|findRelatedTests|shard|u|updateSnapshot|watch|watchAll|outputFile|json|listTests|collectTests|showConfig|clearCache)$/;

/** Loads the config as the launch would, with every option off that would write a file or change which tests run. */
export async function createInstance(install: string, launch: Launch, shared: Recording): Promise<Instance> {
  process.env['NODE_ENV'] ??= 'test';
  const require = requireIn(install, '@jest/core');
  const jestConfig = require('jest-config') as JestConfig;
  const argv = await argvOf(install, launch);
  const projects = (argv['projects'] as string[] | undefined) ?? [process.cwd()];
  const read = await shared(() => jestConfig.readConfigs(argv, projects));

  // Redproof records no file in a folder of this name as an input, and coverage tools skip it.
  const cacheDirectory = join(scratchFolder('jest').path, 'node_modules', '.cache');
  const configs = read.configs
    .filter((config) => isSelected(config, argv))
    .map((config) => ({
      ...config,
      ...(launch.patterns && { testMatch: launch.patterns.map(absoluteGlob), testRegex: [] }),
      cache: true,
      cacheDirectory,
      detectLeaks: false,
      detectOpenHandles: false,
    }));
  const globalConfig = Object.assign({}, read.globalConfig, {
    bail: 0,
    collectCoverage: false,
    onlyChanged: false,
    onlyFailures: false,
    randomize: false,
    updateSnapshot: 'none',
  });

  const written = await jestConfig.readInitialOptions?.(argv['config']).catch(() => undefined);
  const limited = argv['runInBand'] ?? argv['maxWorkers'] ?? written?.config.maxWorkers;
  const filters = ((argv['_'] ?? []) as unknown[]).map(String);
  return {
    require,
    globalConfig,
    configs,
    filters,
    hasThresholds: read.globalConfig.collectCoverage && read.globalConfig.coverageThreshold !== undefined,
    maxWorkers: limited ? globalConfig.maxWorkers : undefined,
  };
}

async function argvOf(install: string, { args, config, patterns }: Launch): Promise<Argv> {
  type Cli = { buildArgv?: (args: string[]) => Promise<Argv> };
  const cli = requireIn(install)('jest-cli') as Cli;
  // Jest 29 does not export it.
  const { buildArgv } = cli.buildArgv
    ? cli
    : (requireIn(install)(join(folderIn(install, 'jest-cli'), 'build', 'run.js')) as Cli);
  const given = Object.entries((await buildArgv?.(args)) ?? {}).filter(([name]) => !DROPPED.test(name));
  return {
    ...Object.fromEntries(given),
    ...(config !== undefined && { config }),
    ...(patterns && { _: [] }),
  };
}

function isSelected({ displayName }: ProjectConfig, argv: Argv): boolean {
  const { selectProjects, ignoreProjects } = argv as Record<string, string[] | undefined>;
  const name = displayName?.name ?? '';
  return (selectProjects?.includes(name) ?? true) && !ignoreProjects?.includes(name);
}

function absoluteGlob(pattern: string): string {
  const folder = resolve()
    .replaceAll('\\', '/')
    .replaceAll(/[()[\]{}*?!+@]/g, '\\$&');
  const sign = isExclusion(pattern) ? '!' : '';
  return `${sign}${folder}/${pattern.slice(sign.length).replace(/^\.\//, '')}`;
}
