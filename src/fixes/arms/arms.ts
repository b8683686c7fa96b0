// Builds the arms of `verify`. An arm is a temporary checkout of one version of the code, ready to
// run tests in.
import { copyFileSync, existsSync, lstatSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, sep } from 'node:path';
import type { Context } from '../../experiment/context.ts';
import { Engine } from '../../experiment/engine.ts';
import { lastingFolder, scratchFolder, type Scratch } from '../../process/scratch.ts';
import type { Difference } from '../../project/git/differences.ts';
import type { Repository } from '../../project/git/repository.ts';
import { link } from '../../project/links.ts';
import { realPath, rootRelative, staysInside } from '../../project/paths.ts';
import { lendPnp, pnpFolderOf } from '../../project/plug-and-play.ts';
import { checkOut, isReachable, makeFolder, type LackingFile } from './checkout.ts';
import { InstallLinks } from './install-links.ts';
import { dependentsOnRepository } from './dependent-packages.ts';
import { readWorkingTree, type WorkingTree } from './working-tree.ts';
import { Modules } from './modules.ts';
import { addOwnRepository } from './own-repository.ts';
import { prepare } from './prepare.ts';

/** How to make an arm. */
export interface ArmRecipe {
  /** The arm's name in messages. */
  name: 'fix' | 'base' | 'bridge' | 'old' | 'hunk' | 'copy';
  commit: string;
  /** Changed files to lay over the commit. */
  overlay?: readonly Difference[];
  /** Last changes to the tree, before `prepare` runs. */
  edit?: (root: string) => void;
}

/** A whole tree outside the root, with the user's installed packages, ready to run tests in. */
export interface Arm {
  name: ArmRecipe['name'];
  root: string;
  engine: Engine;
  modules: Modules;
  lacking: LackingFile[];
}

/**
 * The variables in which a shell or a package manager gives the project's path. They must point
 * into the arm.
 */
const LOCATING = [
  'NODE_PATH',
  'PWD',
  'INIT_CWD',
  'PROJECT_CWD',
  'npm_config_local_prefix',
  'npm_package_json',
];

/** The arms of one command. `close` ends their processes and removes their folders. */
export class Arms {
  readonly live: WorkingTree;
  readonly folder: string;
  readonly #context: Context;
  readonly #repository: Repository;
  readonly #dependents: string[];
  readonly #scratch: Scratch;
  readonly #building = new AbortController();
  readonly #closing = new AbortController();
  /** All arms share one signal, so that they also share one check of the canaries. */
  readonly #signal: AbortSignal;
  readonly #roots: string[] = [];
  readonly #builds: Promise<Arm>[] = [];
  #isKept = false;

  /** With `mayBeKept`, the arms lie in a folder that outlives this process once `keep` is called. */
  static async open(context: Context, repository: Repository, mayBeKept = false): Promise<Arms> {
    const live = await readWorkingTree(repository);
    return new Arms(context, repository, live, mayBeKept ? lastingFolder('arms') : scratchFolder('arms'));
  }

  private constructor(context: Context, repository: Repository, live: WorkingTree, scratch: Scratch) {
    this.live = live;
    this.#context = context;
    this.#repository = repository;
    this.#signal = AbortSignal.any([context.signal, this.#closing.signal]);
    this.#dependents = dependentsOnRepository(live);
    this.#scratch = scratch;
    this.folder = this.#scratch.path;
  }

  /** Throws a `Refusal` if `prepare` fails. */
  build(recipe: ArmRecipe): Promise<Arm> {
    const arm = this.#build(recipe, join(this.folder, `${recipe.name}-${this.#builds.length}`));
    this.#builds.push(arm);
    return arm;
  }

  /**
   * Makes the paths in a message relative to the root, because the arms are gone by the time
   * someone reads it.
   */
  withoutPaths(text: string): string {
    return this.#roots.reduce((rest, root) => rest.replaceAll(root + sep, '').replaceAll(root, '.'), text);
  }

  /** Has `close` leave the folders, and says where the arms are. */
  async keep(): Promise<{ arm: string; root: string }[]> {
    this.#isKept = true;
    const built = await Promise.allSettled(this.#builds);
    return built.flatMap((one) =>
      one.status === 'fulfilled' ? [{ arm: one.value.name, root: one.value.root }] : [],
    );
  }

  async closeSessions(): Promise<void> {
    await Promise.allSettled(this.#builds.map(async (arm) => (await arm).engine.close()));
  }

  async close(): Promise<void> {
    this.#building.abort();
    // Sessions are closed before they are aborted, so that a global set-up has time to be torn down.
    await this.closeSessions();
    this.#closing.abort();
    if (!this.#isKept) this.#scratch.remove();
  }

  async #build({ name, commit, overlay = [], edit }: ArmRecipe, folder: string): Promise<Arm> {
    const { settings, slots, timeoutMs, slowWays } = this.#context;
    const signal = this.#signal;
    const prefix = rootRelative(this.live.top, this.#repository.root);
    // Each install above the repository gets a folder above the arm, in the same order.
    const levels = this.live.outerInstalls.map((_, depth) =>
      join(folder, ...Array<string>(depth + 1).fill('up')),
    );
    const top = join(levels.at(-1) ?? folder, basename(this.live.top) || 'root');
    const root = join(top, prefix);
    this.#roots.push(root);

    const files = overlay.map((entry) => ({ ...entry, file: rootRelative(top, join(root, entry.file)) }));
    const destination = { folder: top, index: `${folder}.index` };
    const lacking = await checkOut(this.live.top, commit, destination, files);
    await addOwnRepository(this.live.top, commit, destination);
    makeFolder(top, prefix);
    edit?.(root);
    this.#linkInstalls(top, levels);
    this.#linkEnvFiles(top);
    this.#lendPnp(top);

    const env = { ...relocatedVariables(this.live.top, top), CI: '1' };
    if (settings.prepare !== undefined)
      await prepare({
        command: settings.prepare,
        root,
        arm: name,
        env,
        limitMs: timeoutMs,
        signal: AbortSignal.any([signal, this.#building.signal]),
      });
    return {
      name,
      root,
      engine: new Engine({ root, settings, slots, timeoutMs, env, acceptsOld: true, slowWays, signal }),
      lacking: lacking.map((one) => ({ ...one, file: rootRelative(root, join(top, one.file)) })),
      modules: new Modules(root),
    };
  }

  #linkInstalls(top: string, levels: readonly string[]): void {
    const { installs, outerInstalls, top: liveTop } = this.live;
    const pairs = [
      ...outerInstalls.map((live, depth) => ({ live, arm: join(levels[depth] ?? top, 'node_modules') })),
      ...installs
        .filter((path) => isReachable(top, dirname(path)))
        .map((path) => ({ live: join(liveTop, path), arm: join(top, path) })),
    ].map(({ live, arm }) => ({ live: realPath(live), arm }));
    new InstallLinks(this.live, top, pairs, this.#dependents).create();
  }

  #lendPnp(top: string): void {
    const live = pnpFolderOf(this.#repository.root);
    const place = live && rootRelative(this.live.top, live);
    if (live && place && staysInside(place)) lendPnp(live, join(top, place));
  }

  /**
   * Links env files instead of copying them, because they may hold secrets that must not stay in a
   * temporary folder. They are copied only where Windows makes no link.
   */
  #linkEnvFiles(top: string): void {
    for (const file of this.live.envFiles) {
      const [live, path] = [join(this.live.top, file), join(top, file)];
      if (!existsSync(dirname(path))) makeFolder(top, dirname(file));
      if (isReachable(top, dirname(file)) && !lstatSync(path, { throwIfNoEntry: false }))
        link(live, path, () => copyFileSync(live, path));
    }
  }
}

function relocatedVariables(liveTop: string, armTop: string): Record<string, string> {
  const relocated = (path: string): string => {
    const place = rootRelative(liveTop, path);
    return isAbsolute(path) && staysInside(place) ? join(armTop, place) : path;
  };
  return Object.fromEntries(
    LOCATING.flatMap((name) => {
      const paths = process.env[name]?.split(delimiter);
      return paths ? [[name, paths.map(relocated).join(delimiter)]] : [];
    }),
  );
}
