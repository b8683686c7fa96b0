// Decides which configs the daemon must load and which test files it must run.
import type { Context } from '../../experiment/context.ts';
import { mayNest } from '../../freshness/results/ownership.ts';
import { TestScope, type Selection } from '../../freshness/results/scope.ts';
import { listLaunch } from '../../freshness/steps.ts';
import { needsListing, type LaunchFiles } from '../../freshness/results/launch-files.ts';
import type { TestFileState, ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import type { Problem } from '../../model/problem.ts';
import type { Store } from '../../store/store.ts';
import type { Attempts } from './attempts.ts';
import type { KeptEngines } from './kept-engines.ts';
import type { Queued } from './queue.ts';
import { untrusted, type TrustListing } from '../trust.ts';

/**
 * The most times in a row that one config is loaded. Without a limit, a config that changes its own
 * inputs would load for ever.
 */
const MOST_LISTINGS = 3;

/**
 * Finds the test files that need a run, and loads the configs whose list of test files is out of
 * date.
 */
export class Planner {
  readonly #trusted: TrustListing;
  readonly #attempts: Attempts;
  readonly #engines: KeptEngines;
  /**
   * For each launch, how many times in a row its list of test files was out of date right after
   * loading.
   */
  readonly #listings = new Map<string, number>();

  constructor(trusted: TrustListing, attempts: Attempts, engines: KeptEngines) {
    this.#trusted = trusted;
    this.#attempts = attempts;
    this.#engines = engines;
  }

  /**
   * Resets the limit on loading configs. Call this after an event that may have repaired a config.
   */
  allowListings(): void {
    this.#listings.clear();
  }

  /**
   * The launches whose code may run now. A workspace with `background: false` runs only while a
   * client waits for it.
   */
  allowed(snapshot: ProjectSnapshot, { settings }: Context, waits: readonly Selection[]): LaunchFiles[] {
    const refused = new Set(untrusted(this.#trusted, snapshot.discovery).map(({ workspace }) => workspace));
    const asked = new Set(
      waits.flatMap((selection) => new TestScope(snapshot, selection, settings).allLaunchFiles()),
    );
    return snapshot.allLaunchFiles().filter((launchFiles) => {
      const { name } = launchFiles.workspace;
      return (
        !refused.has(name) && (settings.workspaces[name]?.background !== false || asked.has(launchFiles))
      );
    });
  }

  /** Loads the config of each of these launches that needs it, the outer ones first. */
  async list(
    allLaunchFiles: readonly LaunchFiles[],
    snapshot: ProjectSnapshot,
    context: Context,
    store: Store,
  ): Promise<void> {
    for (const launchFiles of allLaunchFiles) {
      const tried = this.#listings.get(launchFiles.key) ?? 0;
      const isNested =
        !snapshot.allLaunchFiles().includes(launchFiles) &&
        allLaunchFiles.some((outer) => mayNest(outer.workspace, launchFiles.workspace));
      if (!needsListing(launchFiles) || tried >= MOST_LISTINGS || isNested) continue;
      this.#engines.retire(launchFiles.key);
      const loaded = await this.#engines.use(launchFiles, context, (engine) =>
        listLaunch(launchFiles, snapshot, { context, store, engine }),
      );
      if (!loaded) this.#engines.retire(launchFiles.key);
      if (needsListing(launchFiles)) this.#listings.set(launchFiles.key, loaded ? tried + 1 : MOST_LISTINGS);
      else this.#listings.delete(launchFiles.key);
    }
  }

  due(allLaunchFiles: readonly LaunchFiles[], snapshot: ProjectSnapshot): Queued[] {
    return snapshot
      .fileStates(loadedAmong(allLaunchFiles, snapshot))
      .map((fileState) => ({ fileState, check: snapshot.check(fileState) }))
      .filter(({ fileState, check }) => this.#attempts.isDue(fileState, check));
  }

  /**
   * The problems that keep the daemon from running test files in scope: held tests and untrusted
   * configs.
   */
  problems(snapshot: ProjectSnapshot, scope: TestScope): Problem[] {
    const held = scope.fileStates().flatMap((fileState: TestFileState): Problem[] => {
      const input = this.#attempts.heldBy(fileState, snapshot.check(fileState));
      if (input === undefined) return [];
      const { workspace, file } = fileState;
      const reason = `${file} is held: each run of it finds ${input} changed by a test.`;
      return [
        {
          kind: 'held',
          reason,
          next: `Have the test work on a copy; or, if a program that it starts writes that, add it to "nonInputs" in redproof.json. An edit to ${input} or to the test runs it again.`,
          workspace,
          file,
        },
      ];
    });
    return [...held, ...scope.problems(untrusted(this.#trusted, snapshot.discovery))];
  }
}

/** The launches whose config loaded, without those that another launch runs as a nested project. */
export function loadedAmong(
  allLaunchFiles: readonly LaunchFiles[],
  snapshot: ProjectSnapshot,
): LaunchFiles[] {
  const topLevel = new Set(snapshot.allLaunchFiles());
  return allLaunchFiles.filter(
    (launchFiles) => launchFiles.listing && !launchFiles.listing.problem && topLevel.has(launchFiles),
  );
}
