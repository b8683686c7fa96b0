// Lists the test files that a Vitest config collects, with the inputs on which that list depends.
import { readFileSync } from 'node:fs';
import { basename, join, normalize } from 'node:path';
import { globSync } from 'tinyglobby';
import type { TestProject, TestSpecification } from 'vitest/node';
import { ABSENT, type Observation } from '../../../model/inputs.ts';
import { UNCHECKED, type Unchecked } from '../../../model/unchecked.ts';
import { fileDigest } from '../../../project/digests.ts';
import { isInstalled, rootRelative } from '../../../project/paths.ts';
import type { RecordingScope } from '../../shared/executor/recorder.ts';
import { inputRecord } from '../../shared/input-record.ts';
import type { Listing, OpenRequest } from '../../shared/executor/protocol.ts';
import type { Instance } from './instance.ts';
import { hasOnlyKnownPlugins } from './plugins.ts';

/** What a file needs that the session lacks, if anything. */
export type NeedOf = (file: TestSpecification) => string | undefined;

/** `sharing` are the projects whose plain runs put their files in one process. */
export function listingOf(
  request: OpenRequest,
  instance: Instance,
  found: TestSpecification[],
  shared: RecordingScope,
  { needOf, sharing = [] }: { needOf: NeedOf; sharing?: readonly TestProject[] },
): Listing {
  const { root, workspace } = request;
  const { vitest, filters } = instance;
  const projects = [...new Set([...vitest.projects, vitest.getRootProject()])];
  const relative = (path: string): string => rootRelative(root, path);
  const files = found.map((one) => ({
    file: { workspace, project: projectNameOf(one, found), file: relative(one.moduleId) },
    about: {
      projectFolder: relative(one.project.config.root),
      ...(isTypeTest(one) && { isTypeTest: true as const }),
    },
    needs: needOf(one),
  }));
  const setup = projects.flatMap(({ config }) => [config.setupFiles, config.globalSetup].flat());

  shared.log.read(join(request.install, 'package.json'));
  for (const project of projects) recordConfig(project, shared);
  return {
    testFiles: files.flatMap(({ file, about, needs }) => (needs ? [] : [{ ...file, ...about }])),
    unsupported: files.flatMap(({ file, needs }) => (needs ? [{ ...file, needs }] : [])),
    setupFiles: [...new Set(setup.filter((path) => !isInstalled(path)).map(relative))],
    patterns: vitest.projects.flatMap(({ name, config }) =>
      [config, ...(config.typecheck.enabled ? [config.typecheck] : [])].map(({ include, exclude }) => ({
        project: name,
        folder: relative(config.dir || config.root),
        include: include.map((glob) => ({ glob })),
        exclude: exclude.map((glob) => ({ glob })),
        filters: filters.map((filter) => filter.replace(/^\.\//, '')),
      })),
    ),
    inputs: inputRecord(root, [...shared.observations, ...vitest.projects.flatMap(inSourceInputs)]),
    unchecked: uncheckedBy(instance, projects, sharing),
    keepsBodiesLocal: vitest.projects.every(({ vite }) => hasOnlyKnownPlugins(vite)),
  };
}

function uncheckedBy(
  { vitest, wantsCoverage, unisolated }: Instance,
  projects: TestProject[],
  sharing: readonly TestProject[],
): Unchecked[] {
  const { thresholds } = vitest.config.coverage as { thresholds?: object };
  const applies: Partial<Record<Unchecked, boolean>> = {
    'coverage-thresholds': wantsCoverage && Object.keys(thresholds ?? {}).length > 0,
    'obsolete-snapshots-in-ci': true,
    // Only running a global set-up tells whether it has a teardown.
    'global-teardown': projects.some(({ config }) => [config.globalSetup ?? []].flat().length > 0),
    'shared-process': unisolated.some((project) => !sharing.includes(project)),
  };
  return UNCHECKED.filter((code) => applies[code]);
}

/** Vitest hands such a file to a type checker, and does not execute it. */
export function isTypeTest({ pool }: TestSpecification): boolean {
  return pool === 'typescript';
}

/** A file that Vitest both executes and hands to the type checker has two results, which need two names. */
export function projectNameOf(file: TestSpecification, all: readonly TestSpecification[]): string {
  const { project, moduleId } = file;
  const isAlsoExecuted =
    isTypeTest(file) &&
    all.some((other) => other !== file && other.project === project && other.moduleId === moduleId);
  return isAlsoExecuted ? `${project.name} types`.trim() : project.name;
}

/** The inputs that Vite reads in ways which the recorder does not see. */
function recordConfig({ vite: { config } }: TestProject, { log, observations }: RecordingScope): void {
  for (const path of config.configFileDependencies) log.load(normalize(path));
  for (const prefix of [config.envPrefix ?? 'VITE_'].flat()) log.observe({ kind: 'variables', prefix });
  const envFiles = observations.flatMap((seen) =>
    seen.kind === 'file' && seen.digest !== ABSENT && basename(seen.path).startsWith('.env')
      ? [seen.path]
      : [],
  );
  for (const path of envFiles) {
    const expanded = readFileSync(path, 'utf8').matchAll(/\$\{?(\w+)/g);
    for (const [, prefix = ''] of expanded) log.observe({ kind: 'variables', prefix });
  }
}

/** Whether a source file is a test file too depends on its text. That decides the list, and no result. */
function inSourceInputs({ config: { includeSource, exclude, dir, root } }: TestProject): Observation[] {
  if (!includeSource?.length) return [];
  const cwd = normalize(dir || root);
  const files = globSync(includeSource, { cwd, ignore: exclude, dot: true, absolute: true }).map(normalize);
  return [
    { kind: 'names', path: cwd, by: 'shared' },
    ...files.map((path): Observation => ({ kind: 'file', path, digest: fileDigest(path), by: 'shared' })),
  ];
}
