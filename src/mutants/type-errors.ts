// Marks the survivors that the project's own TypeScript rejects. Their state stays what the tests gave.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context } from '../experiment/context.ts';
import { checkStored } from '../freshness/check/checker.ts';
import { sealInputs } from '../freshness/record/seal.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { clipReason } from '../model/reason.ts';
import { Lines } from '../project/lines.ts';
import { inputRecord } from '../runners/shared/input-record.ts';
import { findPackage, versionOf } from '../runners/shared/packages.ts';
import { EditChecker } from '../source/types/edit-checker.ts';
import { hasCompilerApi } from '../source/types/type-checker.ts';
import type { Store } from '../store/store.ts';
import type { MutantResult } from './result.ts';

const ACTIVITY = 'Checking the types of survivors';

/** By mutant id: the compiler's first new error, or an empty text if it has none. */
type Findings = Record<string, string>;

export interface TypeErrorParts {
  context: Context;
  store: Store;
  snapshot: ProjectSnapshot;
  /** Once this has aborted, only stored findings are used. */
  deadline?: AbortSignal;
}

/** The same mutants, with the marked ones last. */
export async function withTypeErrors(
  mutants: readonly MutantResult[],
  parts: TypeErrorParts,
): Promise<MutantResult[]> {
  const findings = await findingsOn(
    mutants.filter(({ state }) => state === 'survived'),
    parts,
  );
  const marked = mutants.map((mutant): MutantResult => {
    const error = mutant.state === 'survived' && findings.get(mutant.file)?.[mutant.id];
    if (!error) return mutant;
    return {
      ...mutant,
      typeError: true,
      reason: clipReason(`${mutant.reason} It does not type-check: ${error}`),
    };
  });
  return marked.toSorted((a, b) => Number(!!a.typeError) - Number(!!b.typeError));
}

async function findingsOn(
  survivors: readonly MutantResult[],
  { context, store, snapshot, deadline }: TypeErrorParts,
): Promise<Map<string, Findings>> {
  const { root } = context;
  const shelf = store.shelf<Findings>('type-errors');
  const stored = survivors.length > 0 ? shelf.all() : undefined;
  const byFile = new Map<string, Findings>();
  const checkers = new Map<string, EditChecker>();
  const close = (): void => checkers.forEach((checker) => checker.close());
  const signal = AbortSignal.any([context.signal, ...(deadline ? [deadline] : [])]);
  signal.addEventListener('abort', close);
  let done = 0;
  try {
    for (const file of new Set(survivors.map((mutant) => mutant.file))) {
      const { data, record } = stored?.get(file) ?? {};
      const isCurrent = record && checkStored(snapshot.checker, record).freshness === 'current';
      const findings = { ...(isCurrent && data) };
      byFile.set(file, findings);
      const path = join(root, file);
      const open = survivors.filter((mutant) => mutant.file === file && !(mutant.id in findings));
      const typescript = findPackage('typescript', dirname(path));
      if (open.length === 0 || signal.aborted || !typescript || !hasCompilerApi(versionOf(typescript)))
        continue;

      const checker = checkers.get(typescript) ?? new EditChecker(root, typescript);
      checkers.set(typescript, checker);
      const check = async (): Promise<void> => {
        const edits = await checker.editsOf(path);
        if (!edits) return;
        const text = readFileSync(path, 'utf8');
        const lines = new Lines(text);
        const placed = open.map(({ id, line, column, old, new: code }) => {
          const start = lines.offsetOf(line, column);
          return { id, old, code, start, end: start + old.length };
        });
        if (!placed.every(({ old, start }) => text.startsWith(old, start))) return;
        await edits.check(text, placed, ({ id }, error = '') => {
          findings[id] = error;
          context.onProgress({ activity: ACTIVITY, done: ++done, total: survivors.length });
        });
        const inputs = {
          ...inputRecord(root, edits.inputs()),
          since: checker.began,
          namesSince: checker.began,
        };
        shelf.put(file, findings, sealInputs(inputs, context, store.memory));
      };
      // The mark is no part of a verdict, so a compiler that fails only leaves the survivors unmarked.
      await check().catch(() => context.signal.throwIfAborted());
    }
  } finally {
    signal.removeEventListener('abort', close);
    close();
  }
  return byFile;
}
