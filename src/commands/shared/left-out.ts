import type { Context } from '../../experiment/context.ts';
import { omissionNotes, omissionsOf } from '../../freshness/results/omissions.ts';
import { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import type { Warning } from '../../model/warning.ts';
import { readStore } from '../../store/access.ts';

/** Names the tests of the working tree that Redproof leaves out, for a command that has taken no snapshot. */
export function leftOutWarnings(context: Context): Promise<Warning[]> {
  return readStore(context, async (store, warnings) => {
    const snapshot = await ProjectSnapshot.take(context, store);
    return [...warnings, ...omissionNotes(await omissionsOf(snapshot, context))];
  });
}
