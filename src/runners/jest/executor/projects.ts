import type { ProjectConfig } from '../worker/internals.ts';
import type { ProjectSetup } from '../worker/protocol.ts';
import type { Recording } from '../../shared/executor/recorder.ts';
import type { Instance } from './instance.ts';
import { tsJestOf } from './ts-jest.ts';

/** One of Jest's projects, with the test files that the launch would run in it. */
export interface Project {
  name: string;
  paths: string[];
  setup: ProjectSetup;
  /** What the project needs that Redproof cannot give. */
  needs: string | undefined;
}

interface HasteMap {
  _options?: { computeDependencies: boolean };
  build(): Promise<{ hasteFS: object; moduleMap: { toJSON(): unknown } }>;
}

interface Runtime {
  createHasteMap(config: ProjectConfig, options: object): Promise<HasteMap>;
  createResolver(config: ProjectConfig, moduleMap: object): object;
}

interface Search {
  getTestPaths(...args: unknown[]): Promise<{ tests: { path: string }[] }>;
}

export async function findProjects(instance: Instance, shared: Recording): Promise<Project[]> {
  const projects: Project[] = [];
  for (const [index, config] of instance.configs.entries()) {
    const found = await search(instance, config, shared);
    const name = config.displayName?.name ?? '';
    // Projects need no names, even where they run the same file.
    const clash = projects.some(
      (other) => other.name === name && other.paths.some((path) => found.paths.includes(path)),
    );
    projects.push({ ...found, name: clash ? `${name}#${index + 1}` : name, needs: unmetNeed(config) });
  }
  return projects;
}

async function search(
  { require, globalConfig }: Instance,
  config: ProjectConfig,
  shared: Recording,
): Promise<Pick<Project, 'paths' | 'setup'>> {
  const { default: runtime } = require('jest-runtime') as { default: Runtime };
  const { createDirectory } = require('jest-util') as { createDirectory: (path: string) => void };
  const { SearchSource } = require('@jest/core') as { SearchSource: new (context: object) => Search };
  createDirectory(config.cacheDirectory);
  const hasteMap = await runtime.createHasteMap(config, { maxWorkers: 1, resetCache: true, watchman: false });
  // Only related tests need the imports of every file, and finding them reads the whole project.
  if (hasteMap._options) hasteMap._options.computeDependencies = false;
  const { hasteFS, moduleMap } = await hasteMap.build();

  const source = new SearchSource({
    config,
    hasteFS,
    moduleMap,
    resolver: runtime.createResolver(config, moduleMap),
  });
  const filter = shared((): unknown => globalConfig.filter && require(globalConfig.filter));
  // Jest 30 takes the project's config as well.
  const rest = source.getTestPaths.length > 3 ? [config, undefined, filter] : [undefined, filter];
  const { tests } = await shared(() => source.getTestPaths(globalConfig, ...rest));
  // Give the project in the form in which Jest's own workers get it.
  const setup = JSON.parse(
    JSON.stringify({ config, globalConfig, serializableModuleMap: moduleMap.toJSON() }),
  ) as ProjectSetup;
  return {
    paths: tests.map(({ path }) => path).toSorted(),
    setup: { ...setup, tsJest: tsJestOf(setup.config) },
  };
}

function unmetNeed({ runner, testRunner }: ProjectConfig): string | undefined {
  if (process.env['JEST_JASMINE'] === '1') return 'the test framework jest-jasmine2';
  if (packageOf(runner) !== 'jest-runner') return `the custom Jest runner ${packageOf(runner)}`;
  return packageOf(testRunner) === 'jest-circus' ? undefined : `the test framework ${packageOf(testRunner)}`;
}

/** The name of the package that a file belongs to, or else the file's own. */
function packageOf(path: string): string {
  const slashed = path.replaceAll('\\', '/');
  return /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(slashed)?.[1] ?? slashed.replace(/.*\//, '');
}
