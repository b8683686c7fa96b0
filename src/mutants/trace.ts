// Finds which tests execute each statement of the source, without trying any mutant.
import type { Context } from '../experiment/context.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { Store } from '../store/store.ts';
import { mutateProject, type Mutated } from './mutate.ts';

/** Runs the test files that may execute the source at these paths, unless their reach is stored. The caller holds the lock. */
export function traceStatements(
  context: Context,
  store: Store,
  snapshot: ProjectSnapshot,
  paths: readonly string[] | undefined,
): Promise<Mutated> {
  return mutateProject(context, store, snapshot, {
    paths,
    statements: 'whole-files',
    runs: 'probes',
    endless: 'skip',
  });
}
