// The source files that are open in an editor, with their mutants, and which of those the last saves made.
import type { Context } from '../../experiment/context.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import { EQUIVALENTS_FILE } from '../../mutants/equivalents.ts';
import type { Mutant, Source } from '../../mutants/mutant.ts';
import { chooseMutants, type Chosen } from '../../mutants/sources.ts';

export class OpenSources {
  #parsed: Source[] = [];
  /** All that decides a source's mutants beside its text. */
  #rules = '';
  /** By file, the ids of its mutants when it was opened, or when its changed functions were last tried. */
  readonly #earlierIds = new Map<string, Set<string>>();

  /** Parses only the files that have changed. Leaves out one that was edited after the snapshot. */
  async choose(context: Context, snapshot: ProjectSnapshot, open: readonly string[]): Promise<Chosen> {
    const { disk } = snapshot.checker;
    const isAsSeen = ({ file, digest }: Source): boolean => disk.digest(file) === digest;
    const rules = JSON.stringify([context.settings.mutate, disk.digest(EQUIVALENTS_FILE)]);
    const known = rules === this.#rules ? this.#parsed.filter(isAsSeen) : [];
    const scope = { within: new Set(open), statements: 'whole-files' as const };
    const chosen = await chooseMutants(context, snapshot, scope, known);
    const sources = chosen.sources.filter(isAsSeen);
    [this.#parsed, this.#rules] = [sources, rules];

    for (const file of this.#earlierIds.keys()) if (!open.includes(file)) this.#earlierIds.delete(file);
    this.noteTried(sources.filter(({ file }) => !this.#earlierIds.has(file)));
    const isKept = ({ file }: { file: string }): boolean => sources.some((source) => source.file === file);
    return {
      ...chosen,
      sources,
      mutants: chosen.mutants.filter(isKept),
      statements: chosen.statements.filter(isKept),
    };
  }

  /** An id lasts while its function is unchanged, so the new ids are those of the functions that changed. */
  changedAmong(mutants: readonly Mutant[]): Mutant[] {
    return mutants.filter(({ file, id }) => !this.#earlierIds.get(file)?.has(id));
  }

  noteTried(sources: readonly Source[]): void {
    for (const { file, mutants } of sources) this.#earlierIds.set(file, new Set(mutants.map(({ id }) => id)));
  }
}
