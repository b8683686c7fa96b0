// Tries the mutants of the open files: those of the functions that changed, earlier survivors, and then the rest.
import type { Context } from '../../experiment/context.ts';
import { WorkerPool } from '../../experiment/worker-pool.ts';
import { needsListing } from '../../freshness/results/launch-files.ts';
import type { Mutant } from '../../mutants/mutant.ts';
import { mutateProject } from '../../mutants/mutate.ts';
import type { Turn } from '../scheduling/client-work.ts';
import type { OpenSources } from './open-sources.ts';

export interface OpenMutantsParts {
  context: Context;
  openSources: OpenSources;
  /** The one that was saved or opened last comes first. */
  open: readonly string[];
  /** Called whenever something was stored. `isAwaited` if the user is likely to be waiting for it. */
  onStored: (isAwaited: boolean) => void;
}

export async function tryOpenMutants(
  { store, snapshot, signal, kept, startSpares }: Turn,
  { openSources, open, onStored, ...parts }: OpenMutantsParts,
): Promise<void> {
  // Nobody asked for this work, so it runs only in sessions that the daemon may keep, and whose configs load.
  if (!kept || snapshot.allLaunchFiles().some(needsListing)) return;
  const chosen = await openSources.choose(parts.context, snapshot, open);
  const { sources } = chosen;
  const context = { ...parts.context, ...kept, signal };
  const workers = new WorkerPool(context);
  // One core is left to the editor, and to starting the workers for the next save.
  const pool = {
    engine: workers.engine,
    loops: workers.loops.slice(0, Math.max(1, workers.loops.length - 1)),
  };

  /** Tries these mutants, or else all of a file. Each stage probes every source, so one run with probes serves all. */
  const stage = async (mutants: Mutant[], file?: string): Promise<void> => {
    let stored = 0;
    const onProgress = (): void => {
      if (stored++ === 0) startSpares?.();
      onStored(file === undefined);
    };
    const scope = { within: new Set(file === undefined ? [] : [file]), statements: 'whole-files' as const };
    await mutateProject({ ...context, onProgress }, store, snapshot, {
      ...scope,
      also: { sources, mutants },
      endless: 'skip',
      pool,
    });
    if (stored > 0) onStored(true);
  };
  try {
    for (const mutants of [openSources.changedAmong(chosen), openSources.unnoticedAmong(chosen)]) {
      if (mutants.length > 0) await stage(mutants);
      openSources.noteTried(sources);
    }
    for (const file of open.filter((one) => sources.some((source) => source.file === one)))
      await stage([], file);
  } finally {
    await workers.close();
  }
}
