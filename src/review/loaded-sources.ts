// Chooses the mutants of the source that some test files load.
import { Builds } from '../experiment/builds/builds.ts';
import type { Context } from '../experiment/context.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import type { RunFacts } from '../model/facts.ts';
import { InstrumentedSource } from '../mutants/instrumented-source.ts';
import type { Mutant, Source } from '../mutants/mutant.ts';
import { chooseMutants } from '../mutants/sources.ts';

export interface LoadedSources {
  sources: Source[];
  instrumented: Map<string, InstrumentedSource>;
  /** Without those that are ignored. */
  mutants: Mutant[];
  /** Files that may be source and get no mutants, such as those that the settings leave out. */
  withoutMutants: Set<string>;
}

const HOLDS_NO_SOURCE = new Set(['not-a-script', 'not-source', 'not-mutable']);

export async function loadedSources(
  context: Context,
  snapshot: ProjectSnapshot,
  runs: readonly RunFacts[],
): Promise<LoadedSources> {
  const loaded = new Set(runs.flatMap(({ inputs }) => [...inputs.modules, ...inputs.elsewhere]));
  const builds = new Builds(context.root);
  // A build, or a program that a test starts, may hold any source.
  const mayUseAny =
    runs.some(({ inputs }) => inputs.commands.length > 0) ||
    [...loaded].some((file) => builds.isOutput(file));
  const { sources, mutants, passedOver } = await chooseMutants(
    { ...context, workspace: undefined },
    snapshot,
    {
      within: mayUseAny ? undefined : loaded,
    },
  );
  return {
    sources,
    instrumented: InstrumentedSource.of(sources),
    mutants: mutants.filter(({ ignored }) => !ignored),
    withoutMutants: new Set(
      passedOver.flatMap(({ file, reasonCode }) => (HOLDS_NO_SOURCE.has(reasonCode) ? [] : [file])),
    ),
  };
}
