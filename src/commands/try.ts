// `prove --try`: proves definitions that are in no file of the project.
import { isReadable, readEvidence } from '../defects/evidence.ts';
import { proveDefects } from '../defects/prove.ts';
import { tally } from '../defects/tally.ts';
import { checked } from '../definitions/load.ts';
import { proposedIn } from '../definitions/read.ts';
import { saveDefinition } from '../definitions/write.ts';
import type { Context } from '../experiment/context.ts';
import { Checker } from '../freshness/check/checker.ts';
import { Refusal } from '../model/refusal.ts';
import { withEmptyStore } from '../store/access.ts';
import type { ProveAnswer, ProveOptions } from './prove.ts';
import { answer } from './shared/answer.ts';

export async function tryHere(
  { name, text }: NonNullable<ProveOptions['try']>,
  save: boolean,
  context: Context,
): Promise<ProveAnswer> {
  const entries = checked(context.root, proposedIn(name, text));
  if (entries.length === 0)
    throw new Refusal('no-definitions', `${name} holds no definition.`, 'Write { "defects": [ … ] }.');
  const due = entries.filter(isReadable);
  const result = await withEmptyStore(async (store) => {
    const found = due.length > 0 ? await proveDefects(due, context, store) : [];
    const evidence = readEvidence(entries, store, new Checker(context, store.memory), context.settings);
    return tally(entries, { evidence: new Map([...evidence, ...found]), passes: () => false, gaps: [] });
  });
  const detected = due.filter(({ id }) =>
    result.defects.some((one) => one.id === id && one.state === 'detected'),
  );
  const saved = save ? detected.map(({ definition }) => saveDefinition(context, definition)) : undefined;
  return answer('prove', {
    ...result,
    filtered: false,
    filter: null,
    executed: due.length,
    warnings: [],
    shard: null,
    saved,
  });
}
