// Gives Vitest 1 and 2 the names that Vitest 3 has for projects and for running test files.
import picomatch from 'picomatch';
import type { TestProject, TestSpecification, Vitest } from 'vitest/node';
import { rootRelative } from '../../../project/paths.ts';

interface OldProject extends Pick<TestProject, 'config'> {
  getName(): string;
  server: TestProject['vite'];
}

type OldSpecification = [project: OldProject, path: string, options?: { pool?: string }];

interface OldVitest {
  projects: OldProject[];
  getCoreWorkspaceProject(): OldProject;
  globTestFiles(filters?: string[]): Promise<OldSpecification[]>;
  runFiles(specifications: OldSpecification[], isWholeSuite: boolean): Promise<void>;
}

export function addNewerNames(vitest: Vitest): void {
  if (Reflect.has(vitest, 'globTestSpecifications')) return;
  const old = vitest as unknown as OldVitest;
  const root = old.getCoreWorkspaceProject();
  for (const project of new Set([...old.projects, root]))
    Object.assign(project, { name: project.getName(), vite: project.server });
  Object.assign(vitest, {
    getRootProject: () => root,
    globTestSpecifications: async (filters?: string[]) =>
      (await old.globTestFiles(filters)).map((given) => ({
        project: given[0],
        moduleId: given[1],
        pool: given[2]?.pool ?? poolOf(given),
        given,
      })),
    runTestSpecifications: (chosen: (TestSpecification & { given: OldSpecification })[]) =>
      old.runFiles(
        chosen.map(({ given }) => given),
        false,
      ),
  });
}

/** Before 2.1, Vitest decides which files are type tests only as it runs them. */
function poolOf([{ config }, path]: OldSpecification): string {
  const { enabled, include } = config.typecheck;
  return enabled && picomatch.isMatch(rootRelative(config.root, path), include) ? 'typescript' : config.pool;
}
