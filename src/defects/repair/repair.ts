// The steps of `defects --repair`: propose a new text for each broken definition, prove it, and write
// those that are detected.
import { anchor } from '../../definitions/anchor.ts';
import type { Definition, DefinitionEntry } from '../../definitions/definition.ts';
import { plainText } from '../../definitions/edits.ts';
import { ProjectFiles } from '../../definitions/project-files.ts';
import { rewriteDefinition } from '../../definitions/rewrite.ts';
import { withLf } from '../../definitions/source-text.ts';
import type { Context } from '../../experiment/context.ts';
import { WorkerPool } from '../../experiment/worker-pool.ts';
import { Checker } from '../../freshness/check/checker.ts';
import type { TestFacts } from '../../model/facts.ts';
import { sameName } from '../../model/identity.ts';
import { openRepository, type Repository } from '../../project/git/repository.ts';
import type { Store } from '../../store/store.ts';
import { isReadable, readEvidence, type ReadableDefinition } from '../evidence.ts';
import { proveDefects } from '../prove.ts';
import { tally } from '../tally.ts';
import { matchesOnce, repairedEdit } from './edit.ts';
import { repairedTest, type TestsOf } from './test.ts';

/** What became of a definition that could not be proven as it was written. */
export interface Repair {
  id: string;
  /** True if the definition was rewritten, which it is only after its new text was detected. */
  repaired: boolean;
  reason: string;
  before: Pick<Definition, 'test' | 'mutation'>;
  /** Absent if no new text was found. */
  after?: Pick<Definition, 'test' | 'mutation'>;
}

/** The caller holds the lock. */
export async function repairDefinitions(
  entries: readonly DefinitionEntry[],
  context: Context,
  store: Store,
): Promise<Repair[]> {
  const files = new ProjectFiles(context.root);
  const proposals = await proposalsFor(entries, files, context);
  const candidates = proposals.flatMap(({ entry, proposal }) =>
    typeof proposal === 'string'
      ? []
      : [anchor({ id: entry.id, place: entry.place, definition: proposal }, files)],
  );
  const anchored = candidates.filter(isReadable);
  const found = anchored.length > 0 ? await proveDefects(anchored, context, store) : [];
  const evidence = readEvidence(candidates, store, new Checker(context, store.memory), context.settings);
  const { defects } = tally(candidates, {
    evidence: new Map([...evidence, ...found]),
    passes: () => false,
    gaps: [],
  });
  return proposals.map(({ entry: { id, place, definition }, proposal }): Repair => {
    const before = { test: definition.test, mutation: definition.mutation };
    if (typeof proposal === 'string') return { id, repaired: false, reason: proposal, before };
    const after = { test: proposal.test, mutation: proposal.mutation };
    const { state, reason, freshness } = defects.find((defect) => defect.id === id) ?? {};
    if (state !== 'detected' || freshness !== 'current')
      return {
        id,
        repaired: false,
        reason: `With this change it is ${state}, so it was not written. ${reason}`,
        before,
        after,
      };
    rewriteDefinition(context.root, place.file, definition, proposal);
    return { id, repaired: true, reason: 'With this change it is detected again.', before, after };
  });
}

/** For each broken definition, its new text or why there is none. Only a run shows that a test was renamed. */
async function proposalsFor(
  entries: readonly DefinitionEntry[],
  files: ProjectFiles,
  context: Context,
): Promise<{ entry: ReadableDefinition; proposal: Definition | string }[]> {
  const repository = await openRepository(context.root);
  const pool = new WorkerPool(context);
  const proposals: { entry: ReadableDefinition; proposal: Definition | string }[] = [];
  const known = new Map<string, Promise<readonly TestFacts[]>>();
  try {
    await pool.forEach(entries.filter(mayBeRepaired), async (entry, loop) => {
      const run = async (file: string): Promise<readonly TestFacts[]> => {
        const targets = await pool.engine.targets(file);
        const target =
          targets.find((one) => one.file.project === entry.definition.test.project) ?? targets[0];
        if (!target) return [];
        return (
          await context.slots.take(target.workspace, () =>
            loop.baseline({ target }, { tests: { lines: true } }),
          )
        ).tests;
      };
      const testsOf: TestsOf = (file) =>
        known.get(file) ?? (known.set(file, run(file)).get(file) as ReturnType<TestsOf>);
      const proposal = await proposalFor(entry.definition, files, repository, testsOf);
      if (proposal) proposals.push({ entry, proposal });
    });
  } finally {
    await pool.close();
  }
  return proposals.toSorted((a, b) => entries.indexOf(a.entry) - entries.indexOf(b.entry));
}

function mayBeRepaired(entry: DefinitionEntry): entry is ReadableDefinition {
  return entry.state !== 'invalid-definition' || entry.reasonCode === 'no-test-file';
}

/** Undefined for a definition that needs no repair. */
async function proposalFor(
  definition: Definition,
  files: ProjectFiles,
  repository: Repository,
  testsOf: TestsOf,
): Promise<Definition | string | undefined> {
  const mutation = [];
  for (const edit of definition.mutation) {
    const fits = matchesOnce(plainText(files.source(edit.file)?.text ?? ''), withLf(edit.old));
    const repaired = fits ? edit : await repairedEdit(edit, repository);
    if (typeof repaired === 'string') return repaired;
    mutation.push(repaired);
  }
  const given = definition.test;
  const exists = files.locate(given.file).kind === 'file';
  const tests = exists ? await testsOf(given.file) : [];
  // A file that does not load declares no tests, which is no sign of a new name.
  const isThere = exists && (tests.length === 0 || tests.some(({ name }) => sameName(name, given.name)));
  const test = isThere ? given : await repairedTest(given, repository, testsOf);
  if (typeof test === 'string') return test;
  const isUnchanged = test === given && mutation.every((edit, at) => edit === definition.mutation[at]);
  return isUnchanged ? undefined : { ...definition, test, mutation };
}
