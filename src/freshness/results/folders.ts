// Counts test results by subfolder, for `status FOLDER`.
import { posix } from 'node:path';
import { isUnder } from '../../project/paths.ts';
import type { ProjectSnapshot } from './project-snapshot.ts';
import type { TestScope } from './scope.ts';
import { byTestFile, fileStanding, testsOf, type Launches } from './tally.ts';

/** The tests that lie in a folder, or load or read a file of it. */
export interface FolderResults {
  folder: string;
  passed: number;
  /** Those that failed or crashed. */
  failed: number;
  /** How many of their files have no current result. */
  notCurrent: number;
}

/** Each of these folders and each one below them that concerns a test, a folder before those in it. */
export function resultsByFolder(
  tops: readonly string[],
  snapshot: ProjectSnapshot,
  scope: TestScope,
): FolderResults[] {
  const projectFiles = new Set(snapshot.checker.files());
  const byFolder = new Map<string, FolderResults>();
  for (const launches of byTestFile(scope.fileStates())) {
    const tests = testsOf(launches);
    const used = filesUsedBy(launches).filter((file) => projectFiles.has(file));
    for (const folder of foldersAbove(used).filter((one) => tops.some((top) => isUnder(top, one)))) {
      const results = byFolder.get(folder) ?? { folder, passed: 0, failed: 0, notCurrent: 0 };
      byFolder.set(folder, results);
      results.passed += tests.filter(({ state }) => state === 'passed').length;
      results.failed += tests.filter(({ failure }) => failure).length;
      results.notCurrent += Number(fileStanding(snapshot, launches).freshness !== 'current');
    }
  }
  const order = ({ folder }: FolderResults): string => (folder === '.' ? '' : folder.replaceAll('/', '\0'));
  return [...byFolder.values()].toSorted((a, b) => (order(a) < order(b) ? -1 : 1));
}

function filesUsedBy(launches: Launches): string[] {
  const inputs = launches.flatMap(({ record }) => record?.groups.flat() ?? []);
  return [
    launches[0].file,
    ...inputs.flatMap(({ kind, key }) => (kind === 'module' || kind === 'file' ? key : [])),
  ];
}

function foldersAbove(files: readonly string[]): string[] {
  const folders = new Set(files.map((file) => posix.dirname(file)));
  for (const folder of folders) folders.add(posix.dirname(folder));
  return [...folders];
}
