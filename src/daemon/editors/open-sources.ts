// The source files that are open in an editor, with their mutants, and which of those to try first.
import type { Context } from '../../experiment/context.ts';
import { needsListing } from '../../freshness/results/launch-files.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import { EQUIVALENTS_FILE } from '../../mutants/equivalents.ts';
import type { Mutant, Source } from '../../mutants/mutant.ts';
import { isUnnoticed, type MutantResult } from '../../mutants/result.ts';
import { chooseMutants, type Chosen } from '../../mutants/sources.ts';
import { isAddedBy, lineChanges } from '../../source/line-changes.ts';

export class OpenSources {
  /** The last choice, with all that it was made from. `rules` decide a source's mutants beside its text. */
  #last: { key?: string; rules: string; chosen: Promise<Chosen> } | undefined;
  /** Each file as it was when it was opened, or when its changed functions were last tried. */
  readonly #earlier = new Map<string, Source>();
  /** The ids of the mutants whose last verdict was that no test notices them. */
  #unnoticed = new Set<string>();

  /** Parses only the files that have changed. Leaves out one that was edited after the snapshot. */
  choose(context: Context, snapshot: ProjectSnapshot, open: readonly string[]): Promise<Chosen> {
    const { disk } = snapshot.checker;
    const rules = JSON.stringify([context.settings.mutate, disk.digest(EQUIVALENTS_FILE)]);
    const texts = open.toSorted().map((file) => [file, disk.digest(file)]);
    const key = JSON.stringify([rules, texts, snapshot.allLaunchFiles().map(needsListing)]);
    if (this.#last?.key !== key) {
      const before = this.#last?.rules === rules ? this.#last.chosen : undefined;
      this.#last = { key, rules, chosen: this.#chooseAnew(context, snapshot, open, before) };
    }
    return this.#last.chosen;
  }

  /** An edit to any file may change which files are source. */
  noteEdit(): void {
    if (this.#last) this.#last.key = undefined;
  }

  /**
   * The mutants of the functions that changed, which are those with new ids. The likeliest survivors come
   * first: on a line just written, unlike any that was killed before, and small.
   */
  changedAmong({ sources, mutants }: Chosen): Mutant[] {
    return sources.flatMap(({ file, text }) => {
      const earlier = this.#earlier.get(file);
      if (!earlier || earlier.text === text) return [];
      const [ids, changes] = [new Set(earlier.mutants.map(({ id }) => id)), lineChanges(earlier.text, text)];
      const noticed = new Set(earlier.mutants.filter(({ id }) => !this.#unnoticed.has(id)).map(likenessOf));
      const rank = (one: Mutant): number =>
        Number(!isAddedBy(changes, one.line)) + Number(noticed.has(likenessOf(one)));
      return mutants
        .filter((one) => one.file === file && !ids.has(one.id))
        .toSorted((a, b) => rank(a) - rank(b) || a.old.length - b.old.length);
    });
  }

  /** Someone who edits a test most likely wants to know about these. */
  unnoticedAmong({ mutants }: Chosen): Mutant[] {
    return mutants.filter(({ id }) => this.#unnoticed.has(id));
  }

  noteTried(sources: readonly Source[]): void {
    for (const source of sources) this.#earlier.set(source.file, source);
    const ids = new Set([...this.#earlier.values()].flatMap(({ mutants }) => mutants.map(({ id }) => id)));
    this.#unnoticed = new Set([...this.#unnoticed].filter((id) => ids.has(id)));
  }

  noteResults(results: readonly MutantResult[]): void {
    for (const { id, state } of results) {
      if (isUnnoticed({ state })) this.#unnoticed.add(id);
      else if (state !== 'error') this.#unnoticed.delete(id);
    }
  }

  async #chooseAnew(
    context: Context,
    snapshot: ProjectSnapshot,
    open: readonly string[],
    before: Promise<Chosen> | undefined,
  ): Promise<Chosen> {
    const isAsSeen = ({ file, digest }: Source): boolean => snapshot.checker.disk.digest(file) === digest;
    const known = (await before?.catch(() => undefined))?.sources.filter(isAsSeen);
    const chosen = await chooseMutants(
      context,
      snapshot,
      { within: new Set(open), statements: 'whole-files' },
      known,
    );
    const sources = chosen.sources.filter(isAsSeen);

    for (const file of this.#earlier.keys()) if (!open.includes(file)) this.#earlier.delete(file);
    this.noteTried(sources.filter(({ file }) => !this.#earlier.has(file)));
    const isKept = ({ file }: { file: string }): boolean => sources.some((source) => source.file === file);
    return {
      ...chosen,
      sources,
      mutants: chosen.mutants.filter(isKept),
      statements: chosen.statements.filter(isKept),
    };
  }
}

function likenessOf({ function: name, old, text }: Mutant): string {
  return JSON.stringify([name, old, text]);
}
