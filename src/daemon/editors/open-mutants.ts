// Tries the mutants of the open files: those of the functions that changed first, then one file after another.
import type { Context } from '../../experiment/context.ts';
import { WorkerPool } from '../../experiment/worker-pool.ts';
import { needsListing } from '../../freshness/results/launch-files.ts';
import { mutateProject, type MutateRequest } from '../../mutants/mutate.ts';
import type { Mutant } from '../../mutants/mutant.ts';
import type { Turn } from '../scheduling/client-work.ts';
import type { OpenSources } from './open-sources.ts';

export interface OpenMutantsParts {
  context: Context;
  openSources: OpenSources;
  /** The one that was saved or opened last comes first. */
  open: readonly string[];
  /** Called when the changed functions, or a whole file, have their verdicts. */
  onStageEnded: () => void;
}

export async function tryOpenMutants(
  { store, snapshot, signal, kept, startSpares }: Turn,
  { openSources, open, onStageEnded, ...parts }: OpenMutantsParts,
): Promise<void> {
  // Nobody asked for this work, so it runs only in sessions that the daemon may keep, and whose configs load.
  if (!kept || snapshot.allLaunchFiles().some(needsListing)) return;
  const context = { ...parts.context, ...kept, signal };
  const { sources, mutants } = await openSources.choose(context, snapshot, open);
  const pool = new WorkerPool(context);
  // One core is left to the editor, and to starting the workers for the next save.
  const loops = pool.loops.slice(0, Math.max(1, pool.loops.length - 1));
  const stage = async (
    scope: Pick<MutateRequest, 'within' | 'statements'>,
    more: Mutant[],
  ): Promise<void> => {
    // Every stage has probes in all the sources, so that a test file's one run with probes serves them all.
    const also = { sources, mutants: more };
    await mutateProject(context, store, snapshot, {
      ...scope,
      also,
      endless: 'skip',
      pool: { engine: pool.engine, loops },
    });
    onStageEnded();
    startSpares?.();
  };
  try {
    const changed = openSources.changedAmong(mutants);
    if (changed.length > 0) await stage({ within: new Set() }, changed);
    openSources.noteTried(sources);
    for (const file of open.filter((one) => sources.some((source) => source.file === one)))
      await stage({ within: new Set([file]), statements: 'whole-files' }, []);
  } finally {
    await pool.close();
  }
}
