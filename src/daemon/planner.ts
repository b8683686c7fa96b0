// Decides which configs the daemon must load and which test files it must run.
import type { Context } from '../experiment/context.ts';
import { mayNest } from '../freshness/ownership.ts';
import { Scope, type Selection } from '../freshness/scope.ts';
import { listSuite } from '../freshness/steps.ts';
import { needsListing, type Suite } from '../freshness/suite.ts';
import type { Standing, Survey } from '../freshness/survey.ts';
import type { Problem } from '../model/problem.ts';
import type { Store } from '../store/store.ts';
import type { Attempts } from './attempts.ts';
import type { KeptEngines } from './kept-engines.ts';
import type { Queued } from './queue.ts';
import { untrusted, type TrustListing } from './trust.ts';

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
   * For each suite, how many times in a row its list of test files was out of date right after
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
   * The suites whose code may run now. A workspace with `background: false` runs only while a
   * client waits for it.
   */
  allowed(survey: Survey, { settings }: Context, waits: readonly Selection[]): Suite[] {
    const refused = new Set(untrusted(this.#trusted, survey.discovery).map(({ workspace }) => workspace));
    const asked = new Set(waits.flatMap((selection) => new Scope(survey, selection, settings).suites()));
    return survey.suites().filter((suite) => {
      const { name } = suite.workspace;
      return !refused.has(name) && (settings.workspaces[name]?.background !== false || asked.has(suite));
    });
  }

  /** Loads the config of each of these suites that needs it, the outer ones first. */
  async list(suites: readonly Suite[], survey: Survey, context: Context, store: Store): Promise<void> {
    for (const suite of suites) {
      const tried = this.#listings.get(suite.key) ?? 0;
      const isNested =
        !survey.suites().includes(suite) && suites.some((outer) => mayNest(outer.workspace, suite.workspace));
      if (!needsListing(suite) || tried >= MOST_LISTINGS || isNested) continue;
      this.#engines.retire(suite.key);
      const loaded = await this.#engines.use(suite, context, (engine) =>
        listSuite(suite, survey, { context, store, engine }),
      );
      if (!loaded) this.#engines.retire(suite.key);
      if (needsListing(suite)) this.#listings.set(suite.key, loaded ? tried + 1 : MOST_LISTINGS);
      else this.#listings.delete(suite.key);
    }
  }

  due(suites: readonly Suite[], survey: Survey): Queued[] {
    return survey
      .standings(loadedAmong(suites, survey))
      .map((standing) => ({ standing, check: survey.check(standing) }))
      .filter(({ standing, check }) => this.#attempts.isDue(standing, check));
  }

  /**
   * The problems that keep the daemon from running test files in scope: held tests and untrusted
   * configs.
   */
  problems(survey: Survey, scope: Scope): Problem[] {
    const held = scope.standings().flatMap((standing: Standing): Problem[] => {
      const input = this.#attempts.heldBy(standing, survey.check(standing));
      if (input === undefined) return [];
      const { workspace, file } = standing;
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
    return [...held, ...scope.problems(untrusted(this.#trusted, survey.discovery))];
  }
}

/** The suites whose config loaded, without those that another suite runs as a nested project. */
export function loadedAmong(suites: readonly Suite[], survey: Survey): Suite[] {
  const topLevel = new Set(survey.suites());
  return suites.filter((suite) => suite.listing && !suite.listing.problem && topLevel.has(suite));
}
