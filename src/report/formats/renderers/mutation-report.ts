import { isTypeScript } from '../../../model/endings.ts';
import type { MutantResult, MutantState } from '../../../mutants/result.ts';

const STATUS: Record<MutantState, string> = {
  killed: 'Killed',
  survived: 'Survived',
  'not-reached': 'NoCoverage',
  timeout: 'Timeout',
  ignored: 'Ignored',
  error: 'RuntimeError',
};

/** Mutants in the `mutation-testing-report-schema`. `sources` has the text of each of their files. */
export function mutationReport(
  mutants: readonly MutantResult[],
  sources: ReadonlyMap<string, string>,
): object {
  const tests = new Map<string, { id: string; file: string; name: string }>();
  const idOf = ({ file, name }: { file: string; name: string[] }): string => {
    const key = JSON.stringify([file, name]);
    const test = tests.get(key) ?? { id: String(tests.size), file, name: name.join(' › ') || file };
    tests.set(key, test);
    return test.id;
  };
  const mutantOf = (mutant: MutantResult): object => {
    const { id, operator, line, column, old, state, reason, reasonCode, test, reachedBy } = mutant;
    const lines = old.split(/\r?\n/);
    const end = {
      line: line + lines.length - 1,
      column: (lines.length > 1 ? 1 : column) + (lines.at(-1)?.length ?? 0),
    };
    return {
      id,
      mutatorName: operator,
      replacement: mutant.new,
      location: { start: { line, column }, end },
      status: reasonCode === 'not-tried' ? 'Pending' : STATUS[state],
      statusReason: reason,
      killedBy: state === 'killed' && test ? [idOf(test)] : undefined,
      coveredBy: reachedBy?.map(idOf),
    };
  };
  const files = [...sources].map(([file, source]) => {
    const language = isTypeScript(file)
      ? 'typescript'
      : /\.(?:vue|svelte)$/.test(file)
        ? 'html'
        : 'javascript';
    return [
      file,
      {
        language,
        source: source.replace(/^\uFEFF/, ''),
        mutants: mutants.filter((mutant) => mutant.file === file).map(mutantOf),
      },
    ] as const;
  });
  const testFiles = [...new Set([...tests.values()].map(({ file }) => file))].map(
    (file) =>
      [
        file,
        {
          tests: [...tests.values()]
            .filter((test) => test.file === file)
            .map(({ id, name }) => ({ id, name })),
        },
      ] as const,
  );
  return {
    schemaVersion: '2',
    thresholds: { high: 80, low: 60 },
    framework: { name: 'Redproof' },
    files: Object.fromEntries(files),
    testFiles: Object.fromEntries(testFiles),
  };
}
