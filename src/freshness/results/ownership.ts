import { posix } from 'node:path';
import type { Workspace } from '../../model/workspace.ts';
import { isUnder, staysInside } from '../../project/paths.ts';
import { isSupported } from '../../runners/discovery/markers.ts';
import type { Discovery } from '../../runners/discovery/workspaces.ts';
import type { LaunchFiles } from './launch-files.ts';

/** Whether `outer` could run `inner` as one of its nested projects. */
export function mayNest(outer: Workspace, inner: Workspace): boolean {
  return (
    inner.configOnly && inner !== outer && inner.runner === outer.runner && isUnder(outer.name, inner.name)
  );
}

/** Gives each test file to one workspace, though several may collect it. */
export class Ownership {
  readonly #discovery: Discovery;
  readonly #allLaunchFiles: readonly LaunchFiles[];
  /** The workspaces by name, without those that another runs as a nested project. */
  readonly #byName: Map<string, Workspace>;
  readonly #collected = new Map<Workspace, Set<string> | undefined>();

  constructor(discovery: Discovery, allLaunchFiles: readonly LaunchFiles[]) {
    this.#discovery = discovery;
    this.#allLaunchFiles = allLaunchFiles;
    const own = discovery.workspaces.filter((workspace) => !this.#isNested(workspace));
    this.#byName = new Map(own.map((workspace) => [workspace.name, workspace]));
  }

  /** False for a workspace that another runs as a nested project. */
  standsAlone({ name }: Workspace): boolean {
    return this.#byName.has(name);
  }

  /** Whether a file that a workspace collects is for that workspace to run. */
  owns(workspace: Workspace, file: string): boolean {
    const { unmarkedRoot, leftOut } = this.#discovery;
    if (!staysInside(file)) return false;
    // With no script or config of its own, nothing says that the root wants a fixture's tests run.
    if (unmarkedRoot && workspace.name === '.' && leftOut.some(({ folder }) => isUnder(folder, file)))
      return false;
    for (
      let folder = posix.dirname(file);
      folder !== workspace.name && folder !== '.';
      folder = posix.dirname(folder)
    ) {
      const nearer = this.#byName.get(folder);
      if (nearer && !isUnder(folder, workspace.name) && this.#takes(nearer, workspace, file)) return false;
    }
    return true;
  }

  /**
   * Whether a nearer workspace takes a file from an outer one. A file that it does not collect
   * stays with the outer workspace, whose runner would run it.
   */
  #takes(nearer: Workspace, outer: Workspace, file: string): boolean {
    if (!nearer.configOnly && nearer.runner !== outer.runner) return true;
    if (!isSupported(nearer.runner)) return false;
    return this.#collectedBy(nearer)?.has(file) ?? true;
  }

  /** The files that a workspace collects, or undefined if its config has not been loaded. */
  #collectedBy(workspace: Workspace): Set<string> | undefined {
    if (!this.#collected.has(workspace)) {
      const allLaunchFiles = this.#allLaunchFiles.filter(
        (launchFiles) => launchFiles.workspace === workspace,
      );
      const known = allLaunchFiles.every(({ listing }) => listing && !listing.problem);
      const files = allLaunchFiles.flatMap((launchFiles) => launchFiles.files.map(({ file }) => file));
      this.#collected.set(workspace, known ? new Set(files) : undefined);
    }
    return this.#collected.get(workspace);
  }

  #isNested(inner: Workspace): boolean {
    return this.#allLaunchFiles.some(
      ({ workspace, listing }) =>
        mayNest(workspace, inner) &&
        (listing?.patterns.some(({ folder }) => folder === inner.name) ||
          listing?.files.some(({ projectFolder }) => projectFolder === inner.name)),
    );
  }
}
