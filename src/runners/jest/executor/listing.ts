// Lists the test files that a Jest config collects, with the inputs on which that list depends.
import { join, sep } from 'node:path';
import type { Pattern, TestPatterns } from '../../../model/record.ts';
import { escapeRegex } from '../../../model/regex.ts';
import type { Unchecked } from '../../../model/unchecked.ts';
import { isInstalled, rootRelative } from '../../../project/paths.ts';
import type { ProjectConfig } from '../worker/internals.ts';
import { keepsBodiesLocal } from '../worker/protocol.ts';
import type { Listing, OpenRequest } from '../../shared/executor/protocol.ts';
import type { RecordingScope } from '../../shared/executor/recorder.ts';
import { inputRecord } from '../../shared/input-record.ts';
import type { Instance } from './instance.ts';
import type { Project } from './projects.ts';

export function listingOf(
  request: OpenRequest,
  instance: Instance,
  projects: Project[],
  shared: RecordingScope,
): Listing {
  const { root, workspace } = request;
  const { configs, globalConfig } = instance;
  const relative = (path: string): string => rootRelative(root, path);
  const files = projects.flatMap(({ name, paths, needs, setup }) =>
    paths.map((path) => ({
      file: { workspace, project: name, file: relative(path) },
      projectFolder: relative(setup.config.rootDir),
      needs,
    })),
  );
  const setup = [
    ...configs.flatMap((config) => [...config.setupFiles, ...config.setupFilesAfterEnv]),
    ...[globalConfig, ...configs].flatMap((config) => [config.globalSetup, config.globalTeardown]),
  ];
  shared.log.read(join(request.install, 'package.json'));
  // A manual mock of one of Node's own modules is found through the index of files, and no import names it.
  for (const folder of configs.flatMap(({ roots }) => roots))
    shared.log.list(join(folder, '__mocks__'), true);

  return {
    testFiles: files.flatMap(({ file, projectFolder, needs }) => (needs ? [] : [{ ...file, projectFolder }])),
    unsupported: files.flatMap(({ file, needs }) => (needs ? [{ ...file, needs }] : [])),
    setupFiles: [...new Set(setup.flatMap((path) => (path && !isInstalled(path) ? relative(path) : [])))],
    patterns: projects.flatMap(({ name, setup: { config } }) =>
      patternsOf(root, name, config, instance.filters),
    ),
    inputs: inputRecord(root, shared.observations),
    keepsBodiesLocal: projects.every((project) =>
      ['a.js', 'a.jsx', 'a.ts', 'a.tsx'].every((path) => keepsBodiesLocal(project.setup, path)),
    ),
    sharesProcesses: true,
    checksTypes: projects.some((project) => project.setup.tsJest?.checksTypes),
    unchecked: uncheckedBy(instance),
  };
}

function uncheckedBy({ configs, globalConfig, hasThresholds }: Instance): Unchecked[] {
  const hasTeardown = [globalConfig, ...configs].some(({ globalTeardown }) => globalTeardown);
  return [
    ...(hasThresholds ? ['coverage-thresholds' as const] : []),
    'obsolete-snapshots',
    ...(hasTeardown ? ['global-teardown' as const] : []),
  ];
}

/** The patterns of a project's test files. They may match more than Jest collects, which costs one more listing, but never less. */
function patternsOf(root: string, project: string, config: ProjectConfig, filters: string[]): TestPatterns[] {
  const slashed = root.replaceAll(sep, '/');
  const regex = (source: string | RegExp): Pattern => ({
    regex: (typeof source === 'string' ? source : source.source)
      .replaceAll(sep === '/' ? '\\/' : '\\\\', '/')
      .replaceAll(escapeRegex(slashed), '<root>')
      .replaceAll(slashed, '<root>'),
  });
  return config.roots.map((folder) => ({
    project,
    folder: rootRelative(root, folder),
    include: [
      ...config.testMatch
        .filter((glob) => !glob.startsWith('!'))
        .map((glob) => ({ glob: below(folder, glob) })),
      ...config.testRegex.map(regex),
    ],
    exclude: [...config.testPathIgnorePatterns, ...config.modulePathIgnorePatterns].map(regex),
    filters: filters.every((filter) => /^[\w/-]+$/.test(filter)) ? filters : [],
  }));
}

/** Jest's globs match absolute paths, so one may begin in the folder or above it. */
function below(folder: string, glob: string): string {
  const start = `${folder.replaceAll(sep, '/')}/`;
  const plain = glob.replaceAll(/\\(?=[()[\]{}*?!+@])/g, '');
  if (plain.startsWith(start)) return plain.slice(start.length);
  const parts = glob.split('/');
  const inside = parts.slice(0, -1).some((part) => start.includes(`/${part}/`));
  return inside || !glob.startsWith('**/') ? `**/${parts.at(-1)}` : glob;
}
