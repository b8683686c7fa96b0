// Selects the test files that a command is about.
import type { Problem } from '../../model/problem.ts';
import { inShard, type Shard } from '../../model/shard.ts';
import { isUnder } from '../../project/paths.ts';
import type { Settings } from '../../project/settings.ts';
import { skipEntryOf } from '../../runners/discovery/skip.ts';
import { dependenceOn } from './dependence.ts';
import { mayNest } from './ownership.ts';
import type { LaunchFiles } from './launch-files.ts';
import type { TestFileState, ProjectSnapshot } from './project-snapshot.ts';

/** Which test files an answer or a run is about. A file must meet every member that is given. */
export interface Selection {
  /** The test files at or under one of these root-relative paths, and those that depend on one. */
  paths?: readonly string[];
  workspace?: string;
  /** Only these test files. */
  files?: ReadonlySet<string>;
  shard?: Shard;
}

interface PathScope {
  path: string;
  dependsOn: ReturnType<typeof dependenceOn>;
}

type Candidate = Pick<TestFileState, 'workspace' | 'projectFolder' | 'file' | 'record'>;

/** A selection, applied to one snapshot of the project. */
export class TestScope {
  readonly selection: Selection;
  readonly #snapshot: ProjectSnapshot;
  readonly #paths: PathScope[] | undefined;
  readonly #skip: readonly string[];
  /** By a launch's list of files, the paths that hold one of them. Listing a launch again gives it a new list. */
  readonly #held = new WeakMap<object, Set<string>>();

  constructor(snapshot: ProjectSnapshot, selection: Selection, settings: Settings) {
    this.#snapshot = snapshot;
    this.selection = selection;
    this.#skip = settings.skip;
    this.#paths = selection.paths?.map((path) => ({
      path,
      dependsOn: dependenceOn(path, snapshot.checker, settings),
    }));
  }

  fileStates(allLaunchFiles?: readonly LaunchFiles[]): TestFileState[] {
    return this.#snapshot.fileStates(allLaunchFiles).filter((fileState) => this.#covers(fileState));
  }

  /** The test files that the paths and the workspace choose, or one of the paths, whatever the shard and `files`. */
  inAllShards(path?: string): TestFileState[] {
    const paths = this.#paths?.filter((one) => one.path === (path ?? one.path));
    return this.#snapshot.fileStates().filter((fileState) => this.#isAskedFor(fileState, paths));
  }

  /** The launches that hold a test file in scope, or may turn out to. */
  allLaunchFiles(): LaunchFiles[] {
    const holding = new Set(this.fileStates().map(({ launchFiles }) => launchFiles));
    return this.#snapshot
      .allLaunchFiles()
      .filter((launchFiles) => holding.has(launchFiles) || this.#touchesFolder(launchFiles.workspace.name));
  }

  /** The problems that concern the scope, without those that the `skip` setting records. */
  problems(problems: readonly Problem[]): Problem[] {
    const holding = new Set(this.fileStates().map(({ workspace }) => workspace));
    return problems.filter((problem) => {
      const { workspace, file } = problem;
      if (skipEntryOf(this.#skip, problem) !== undefined) return false;
      if (file === undefined) return holding.has(workspace) || this.#touchesFolder(workspace);
      return this.#covers({ workspace, projectFolder: workspace, file });
    });
  }

  #covers(candidate: Candidate): boolean {
    const { files, shard } = this.selection;
    if (files?.has(candidate.file) === false || !inShard(candidate.file, shard)) return false;
    return this.#isAskedFor(candidate, this.#paths);
  }

  #isAskedFor(
    { workspace, projectFolder, file, record }: Candidate,
    paths: PathScope[] | undefined,
  ): boolean {
    const { workspace: chosen = workspace } = this.selection;
    if (chosen !== workspace && chosen !== projectFolder) return false;
    const unrecorded = !record || record.doubt !== undefined;
    return (
      paths?.some(
        ({ path, dependsOn }) =>
          isUnder(path, file) ||
          (unrecorded && this.#isCode(path)) ||
          (record !== undefined && dependsOn(record).length > 0),
      ) ?? true
    );
  }

  /** A path under which no test file lies is source code, which any test without a record may use. */
  #isCode(path: string): boolean {
    return !this.#snapshot.allLaunchFiles().some(({ files }) => {
      const held =
        this.#held.get(files) ??
        new Set(this.selection.paths?.filter((one) => files.some(({ file }) => isUnder(one, file))));
      this.#held.set(files, held);
      return held.has(path);
    });
  }

  #touchesFolder(folder: string): boolean {
    const { paths, workspace, files } = this.selection;
    if (files || (workspace !== undefined && !this.#isHomeOf(folder, workspace))) return false;
    return paths?.some((path) => isUnder(path, folder) || this.#isHomeOf(folder, path)) ?? true;
  }

  /** Whether a folder is the nearest workspace or package above a path, or may run that one as a nested project. */
  #isHomeOf(folder: string, path: string): boolean {
    if (!isUnder(folder, path)) return false;
    const { workspaces } = this.#snapshot.discovery;
    const nearest = workspaces.findLast(({ name }) => isUnder(name, path));
    if (!nearest || isUnder(nearest.name, folder)) return true;
    // If the outer config does not load and the inner one does, the inner workspace was run by
    // itself.
    const listingsOf = (name: string): LaunchFiles['listing'][] =>
      this.#snapshot
        .allLaunchFiles()
        .flatMap(({ workspace, listing }) => (workspace.name === name ? [listing] : []));
    const runsAlone =
      listingsOf(folder).some((listing) => listing?.problem) &&
      listingsOf(nearest.name).some((listing) => listing && !listing.problem);
    return !runsAlone && workspaces.some((outer) => outer.name === folder && mayNest(outer, nearest));
  }
}
