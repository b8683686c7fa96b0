import type { Definition } from '../definitions/definition.ts';
import { saveDefinition } from '../definitions/write.ts';
import { Engine } from '../experiment/engine.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { Refusal } from '../model/refusal.ts';
import { definitionOf } from '../mutants/accept.ts';
import { CoverageIndex } from '../mutants/coverage.ts';
import { EQUIVALENTS_FILE, listEquivalent } from '../mutants/equivalents.ts';
import { MutantStore, mutatedFiles } from '../mutants/store.ts';
import type { Source } from '../mutants/mutant.ts';
import { chooseMutants, mutantWithId } from '../mutants/sources.ts';
import { refuseIfTypesFail } from '../mutants/type-check.ts';
import { resultOf } from '../mutants/verdict.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';

export interface AcceptOptions extends CommonOptions {
  ids: string[];
  /**
   * The test that must detect the mutants, as `file > suite > title`. By default, the test that
   * killed each.
   */
  test?: string;
  /**
   * Record the mutants as equivalent: no test could tell them from the original. This needs a
   * `reason`.
   */
  equivalent?: boolean;
  reason?: string;
}

export interface Accepted {
  mutant: string;
  /** The id of the named defect. Null for an equivalent mutant. */
  defect: string | null;
  /** The file that holds the named defect or the list of equivalent mutants. */
  file: string;
  /** False if the file had the entry already. */
  added: boolean;
}

export type AcceptAnswer = Answer<'accept', { accepted: Accepted[] }>;

/** Writes mutants as named defects, or lists them as equivalent. If one of them is refused, none is written. */
export async function accept(options: AcceptOptions): Promise<AcceptAnswer> {
  const { ids, test, equivalent = false, reason = '' } = options;
  if (equivalent !== (reason.trim() !== '') || (equivalent && test !== undefined))
    throw new Refusal(
      'usage',
      '`--equivalent` and `--reason` go together, and without `--test`.',
      'Say with --reason why no test could tell.',
    );
  const context = contextOf(options);
  const { root } = context;
  return readStore(context, async (store) => {
    const snapshot = await ProjectSnapshot.take(context, store);
    const { sources, mutants } = await chooseMutants(context, snapshot, {
      paths: ['.', ...mutatedFiles(store)],
    });
    const chosen = [...new Set(ids)].map((id) => mutantWithId(mutants, id));
    if (equivalent)
      return answer('accept', {
        accepted: chosen.map((mutant) => ({
          mutant: mutant.id,
          defect: null,
          file: EQUIVALENTS_FILE,
          added: listEquivalent(root, mutant, reason),
        })),
      });

    const mutantStore = new MutantStore(store, snapshot, sources);
    const coverageIndex = new CoverageIndex(mutantStore, snapshot, sources);
    const definitions: [mutant: string, Definition][] = [];
    const engine = new Engine(context);
    try {
      for (const mutant of chosen) {
        const source = sources.find(({ file }) => file === mutant.file) as Source;
        const result = resultOf(mutant, mutantStore, coverageIndex);
        const given = test === undefined ? undefined : { root, test };
        definitions.push([mutant.id, definitionOf(mutant, source, result, mutantStore, given)]);
        if (result.test && !given)
          await refuseIfTypesFail({ mutant, source, killer: result.test }, mutantStore, engine);
      }
    } finally {
      await engine.close();
    }
    const accepted = definitions.map(([mutant, definition]): Accepted => {
      const { id, file, added } = saveDefinition(context, definition);
      return { mutant, defect: id, file, added };
    });
    return answer('accept', { accepted });
  });
}
