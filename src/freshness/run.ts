// The work of `run`: runs test files until their results are current.
import type { Context } from '../experiment/context.ts';
import type { Store } from '../store/store.ts';
import { listingShelf } from './listing.ts';
import { mayNest } from './ownership.ts';
import { hasFailed, resultShelf } from './result.ts';
import { Scope, type Selection } from './scope.ts';
import { hasMoved } from './stored.ts';
import { needsListing, type Suite } from './suite.ts';
import { Survey, type Standing } from './survey.ts';

export interface RunRequest extends Selection {
  /** Run current files too. */
  all?: boolean;
  /** Run the files that failed when they last ran, and no others. */
  failed?: boolean;
  /**
   * Write snapshots. This implies `all`, because a file with a current result may still lack a
   * snapshot.
   */
  update?: boolean;
}

export interface Run {
  /** Taken after the last test ended. */
  survey: Survey;
  scope: Scope;
  /** How many test files were run. */
  executed: number;
}

/**
 * A file whose inputs change during each run is run this often, and then reported as not current.
 */
const MOST_ATTEMPTS = 3;

/** Runs the selected test files until their results are current, and stores each as it comes. The caller holds the lock. */
export async function runTests(
  context: Context,
  store: Store,
  first: Survey,
  request: RunRequest,
): Promise<Run> {
  const selection = request.failed ? { ...request, files: failedFiles(first) } : request;
  const forced = request.all || request.failed || request.update;
  /** How often each test file was run, or each suite listed, by its key. */
  const attempts = new Map<string, number>();
  const attempt = (key: string): void => void attempts.set(key, (attempts.get(key) ?? 0) + 1);
  /**
   * For each test file, the path that changed during its run in an earlier command. If that happens
   * again, the test itself changes it, and more attempts would not help.
   */
  const movedLastTime = new Map<string, string | undefined>();
  const refused = new Set<string>();
  const executed = new Set<string>();

  for (let survey = first; ; survey = await Survey.take(context, store)) {
    const scope = new Scope(survey, selection, context.settings);
    const isDue = (standing: Standing): boolean => {
      const tried = attempts.get(standing.key) ?? 0;
      const check = survey.check(standing);
      const moving = check.doubt?.code === 'changed-while-running' ? check.doubt.key : undefined;
      if (tried > 0) {
        const isItsOwnDoing = moving !== undefined && moving === movedLastTime.get(standing.key);
        return tried < MOST_ATTEMPTS && hasMoved(check) && !isItsOwnDoing;
      }
      movedLastTime.set(standing.key, moving);
      return forced || check.freshness !== 'current';
    };
    const isUnlisted = (suite: Suite): boolean => {
      const tried = attempts.get(suite.key) ?? 0;
      if (tried === 0) return forced || needsListing(suite);
      return (
        tried < MOST_ATTEMPTS && (suite.hasNewFiles || (suite.check !== undefined && hasMoved(suite.check)))
      );
    };
    const dueIn = (suite: Suite): Standing[] => scope.standings([suite]).filter(isDue);
    const wanted = scope
      .suites()
      .filter((suite) => !refused.has(suite.key) && (isUnlisted(suite) || dueIn(suite).length > 0));
    if (wanted.length === 0) {
      forgetWhatIsGone(store, survey);
      return { survey, scope, executed: executed.size };
    }

    // Until an outer workspace is listed, it is not known whether it runs an inner one as a nested project.
    const unsure = wanted.filter((suite) => !suite.listing || suite.check?.freshness !== 'current');
    const suites = wanted.filter(
      (inner) => !unsure.some((outer) => mayNest(outer.workspace, inner.workspace)),
    );
    for (const { key } of suites) attempt(key);
    const { runSuites } = await import('./execution.ts');
    await runSuites(context, store, {
      survey,
      suites,
      dueIn,
      update: ({ key }) => request.update === true && !attempts.has(key),
      onRefused: ({ key }) => refused.add(key),
      onStored: ({ key, file }) => {
        attempt(key);
        executed.add(file);
      },
    });
  }
}

function failedFiles(survey: Survey): Set<string> {
  return new Set(
    survey.standings().flatMap(({ file, result }) => (result && hasFailed(result) ? [file] : [])),
  );
}

/**
 * Deletes the stored results of test files that are gone. Keeps those of a workspace that is not
 * listed or does not load, because its files are not known.
 */
export function forgetWhatIsGone(store: Store, survey: Survey): void {
  const suites = survey.suites();
  const wanted = new Set([...suites, ...survey.standings()].map(({ key }) => key));
  const unsure = suites.filter((suite) => !suite.listing || suite.listing.problem);
  listingShelf(store).keepOnly((key) => wanted.has(key));
  resultShelf(store).keepOnly((key) => wanted.has(key) || unsure.some((suite) => key.startsWith(suite.key)));
}
