// The two forms of `defects` that run tests: `--repair` and `--gaps`.
import { join } from 'node:path';
import { KnownTests } from '../defects/known-tests.ts';
import { repairDefinitions, type Repair } from '../defects/repair/repair.ts';
import { inScope } from '../defects/scope.ts';
import { storedDefectsResult } from '../defects/stored-results.ts';
import type { Context } from '../experiment/context.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { runTests } from '../freshness/run.ts';
import { traceStatements } from '../mutants/trace.ts';
import { textOf } from '../project/files.ts';
import { unprovenCode } from '../review/unproven-code.ts';
import { writeStore } from '../store/access.ts';
import { definitionsFor, type DefectsAnswer, type DefectsOptions } from './defects.ts';
import { pagerOf } from './shared/paging.ts';
import { selectionOf } from './shared/results.ts';

export async function repairHere(
  options: DefectsOptions & { ids?: string[] },
  context: Context,
): Promise<Repair[]> {
  const { paths, ids } = options;
  const entries = await inScope(definitionsFor(options, context), context, { paths, ids });
  return writeStore(context, (store) => repairDefinitions(entries, context, store));
}

export function gapsHere(options: DefectsOptions, context: Context): Promise<DefectsAnswer['unproven']> {
  const { root, settings } = context;
  const all = definitionsFor(options, context);
  return writeStore(context, async (store) => {
    const first = await ProjectSnapshot.take(context, store);
    const selection = selectionOf(options.paths, first, context);
    const { snapshot, scope } = await runTests(context, store, first, selection);
    const testFiles = new Set(scope.fileStates().map(({ file }) => file));
    const tests = new KnownTests(store, snapshot)
      .unnamed(all, (file) => testFiles.has(file))
      .flatMap(([file, names]) => names.map(({ name, occurrence }) => ({ file, name, occurrence })));
    const { executions } = await traceStatements(context, store, snapshot, selection.paths);
    const { defects } = storedDefectsResult({ all, entries: all }, { store, snapshot, settings });
    return pagerOf(options)({
      tests,
      code: unprovenCode(executions, defects, (file) => textOf(join(root, file))),
    });
  });
}
