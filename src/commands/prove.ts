import { dropOtherEvidence, isReadable, readEvidence } from '../defects/evidence.ts';
import type { DefectsResult } from '../defects/result.ts';
import { dropOtherKnownTests } from '../defects/known-tests.ts';
import { filterOf, inScope, type Filtered, type DefectFilter } from '../defects/scope.ts';
import { storedDefectsResult, type ChosenDefinitions } from '../defects/stored-results.ts';
import type { DefinitionEntry } from '../definitions/definition.ts';
import { loadDefinitions } from '../definitions/load.ts';
import type { SavedDefinition } from '../definitions/write.ts';
import type { Context } from '../experiment/context.ts';
import { Checker } from '../freshness/check/checker.ts';
import { slowWayWarnings } from '../freshness/results/caveats.ts';
import { omissionNotes, omissionsOf } from '../freshness/results/omissions.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { Refusal } from '../model/refusal.ts';
import { inShard } from '../model/shard.ts';
import type { Warning } from '../model/warning.ts';
import { writeStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { runInDaemonOrHere, whileDaemonPauses } from './shared/hand-over.ts';
import { markOf, shardOf, type ShardMark, type ShardOptions } from './shared/shard.ts';

export interface ProveOptions extends CommonOptions, DefectFilter, ShardOptions {
  /** Prove those with current evidence too. */
  all?: boolean;
  /** Prove the definitions in this JSON text instead of the project's, and store nothing. `name` stands for it in messages. */
  try?: { name: string; text: string };
  /** With `try`: write the definitions that are detected to the project's files. */
  save?: boolean;
}

export type ProveAnswer = Answer<
  'prove',
  DefectsResult &
    Filtered & {
      /** How many definitions were put to a run. The others had current evidence, or a mistake. */
      executed: number;
      warnings: Warning[];
      shard: ShardMark;
      /** Given with `save`. */
      saved?: SavedDefinition[];
    }
>;

/** Proves the named defects whose evidence is not current. Rejects with a `Refusal` if it cannot answer. */
export async function prove(options: ProveOptions = {}): Promise<ProveAnswer> {
  const context = contextOf(options);
  const { try: proposed, save = false, paths, ids, against, shard } = options;
  if (proposed ? paths?.length || (ids ?? against ?? shard) !== undefined : save)
    throw new Refusal(
      'usage',
      '`--save` needs `--try`, and `--try` takes no path or filter.',
      'Run `redproof prove --try FILE`, with or without --save.',
    );
  if (proposed)
    return whileDaemonPauses(context, async () =>
      (await import('./try.ts')).tryHere(proposed, save, context),
    );
  return runInDaemonOrHere('prove', options, context, () => proveHere(options, context));
}

export async function proveHere(options: ProveOptions, context: Context): Promise<ProveAnswer> {
  const { settings } = context;
  const shard = shardOf(options);
  let wanted: readonly DefinitionEntry[] = [];
  const load = async (): Promise<ChosenDefinitions> => {
    const all = loadDefinitions(context.root, settings, context.stateDir);
    wanted = await inScope(all, context, options);
    // By test file, whose unmutated run they share.
    return {
      all,
      entries: wanted.filter(({ id, definition }) => inShard(definition?.test.file ?? id, shard)),
    };
  };
  // A command that is refused leaves no state folder.
  await load();

  return writeStore(context, async (store, warnings) => {
    if (options.all) store.markForced();
    // The wait for the lock may have been long.
    const before = await load();
    const evidence = readEvidence(before.entries, store, new Checker(context, store.memory), settings);
    const due = before.entries
      .filter(isReadable)
      .filter((entry) => options.all || evidence.get(entry)?.freshness !== 'current');
    const found =
      due.length > 0
        ? await (await import('../defects/prove.ts')).proveDefects(due, context, store)
        : undefined;
    dropOtherEvidence(store, before.all);
    dropOtherKnownTests(store, before.all);

    const snapshot = await ProjectSnapshot.take(context, store);
    const result = storedDefectsResult(before, { store, snapshot, settings }, found);
    const filter = filterOf(options, context, before.all.length - before.entries.length);
    return answer('prove', {
      ...result,
      ...filter,
      executed: due.length,
      warnings: [
        ...warnings,
        ...omissionNotes(await omissionsOf(snapshot, context)),
        ...slowWayWarnings(snapshot, context),
      ],
      shard: await markOf(
        shard,
        context.root,
        wanted.map(({ id }) => id),
      ),
    });
  });
}
