// Makes the view of the evidence from the store: the mutants and reach of the open sources, and the named defects.
import { isNamed } from '../../defects/known-tests.ts';
import { inWords } from '../../defects/reasons.ts';
import type { DefectResult } from '../../defects/result.ts';
import { storedDefectsResult } from '../../defects/stored-results.ts';
import type { Context } from '../../experiment/context.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import { hasFailed } from '../../freshness/results/result.ts';
import { testKey } from '../../model/identity.ts';
import { memoized } from '../../model/memoized.ts';
import { isNoticed } from '../../model/noticed.ts';
import { firstOnEachLine, type Execution } from '../../mutants/execution.ts';
import type { Source } from '../../mutants/mutant.ts';
import { storedMutants } from '../../mutants/mutate.ts';
import type { MutantResult } from '../../mutants/result.ts';
import type { Chosen } from '../../mutants/sources.ts';
import type { Store } from '../../store/store.ts';
import { definitionsOf } from '../scheduling/proofs.ts';
import { lineSpans, textSeenBy } from './file-text.ts';
import type { EvidenceEntry, LineState, ShownDefect, ShownFunction, ShownMutant, View } from './view.ts';

export interface EvidenceViewParts {
  context: Context;
  store: Store;
  snapshot: ProjectSnapshot;
  chosen: Chosen;
  open: readonly string[];
}

/** An open source file, with the tests that execute each of its statements. */
export interface TracedSource {
  source: Source;
  executions: Execution[];
}

export function evidenceView(
  parts: EvidenceViewParts,
): View<EvidenceEntry> & { traced: TracedSource[]; results: MutantResult[] } {
  const { context, store, snapshot, chosen, open } = parts;
  const files = new Map<string, EvidenceEntry>();
  const stored = chosen.sources.length > 0 ? storedMutants(context, store, snapshot, chosen) : undefined;
  const isFailing = failingTests(snapshot);
  const traced = chosen.sources.map((source): TracedSource => {
    const { file, text, digest } = source;
    const results = new Map(stored?.mutants.flatMap((one) => (one.file === file ? [[one.id, one]] : [])));
    const executions = stored?.executions.filter(({ statement }) => statement.file === file) ?? [];
    files.set(file, {
      text,
      source: {
        digest,
        mutants: shownMutants(source, results),
        functions: shownFunctions(source, results, executions),
        lines: lineStates(executions, isFailing),
      },
    });
    return { source, executions };
  });

  const entryOf = memoized((file: string) => {
    const text = textSeenBy(snapshot.checker, file);
    const entry: EvidenceEntry = files.get(file) ?? { text: open.includes(file) ? text : undefined };
    files.set(file, entry);
    return { entry, spanOf: text === undefined ? undefined : lineSpans(text) };
  });
  const all = definitionsOf(context);
  const { settings } = context;
  const defects =
    all.length > 0 ? storedDefectsResult({ all, entries: all }, { store, snapshot, settings }).defects : [];
  for (const defect of defects.map(withTestChecked(snapshot))) {
    const { place, test, state, freshness } = defect;
    if (test && open.includes(test.file)) (entryOf(test.file).entry.defects ??= []).push(shownDefect(defect));
    if (state === 'detected' || freshness !== 'current') continue;
    const { entry, spanOf } = entryOf(place.file);
    if (spanOf) (entry.definitions ??= []).push({ ...shownDefect(defect), span: spanOf(place.line) });
  }
  return { files, status: { problems: [] }, traced, results: stored?.mutants ?? [] };
}

/** The daemon proves only defects whose test passes, so no proof would say that a test was renamed or deleted. */
function withTestChecked(snapshot: ProjectSnapshot): (defect: DefectResult) => DefectResult {
  const fileStates = snapshot.fileStates();
  const runsOf = memoized((file: string) => fileStates.filter((one) => one.file === file));
  return (defect) => {
    const { test, freshness } = defect;
    if (!test || freshness === 'current') return defect;
    const runs = runsOf(test.file);
    // A failure may have kept a test from being declared.
    const lacksTest = ({ result }: (typeof runs)[number]): boolean =>
      !!result && !hasFailed(result) && !result.tests.some((one) => isNamed(test, one));
    const isGone =
      runs.length > 0 && runs.every((run) => lacksTest(run) && snapshot.check(run).freshness === 'current');
    if (!isGone) return defect;
    const reasonCode = 'no-such-test';
    return {
      ...defect,
      state: 'invalid-definition',
      reasonCode,
      reason: inWords(reasonCode),
      freshness: 'current',
    };
  };
}

function shownDefect({ id, state, reason, reasonCode, freshness, defect, test }: DefectResult): ShownDefect {
  return { id, state, reason, reasonCode, freshness, defect, test };
}

function shownMutants({ mutants, text }: Source, results: ReadonlyMap<string, MutantResult>): ShownMutant[] {
  const spanOf = lineSpans(text);
  let unreached = { line: 0, end: 0 };
  return mutants.flatMap(({ id, line, column, old, end }) => {
    const result = results.get(id);
    if (result?.state === 'not-reached') {
      const isMarked = line === unreached.line || end <= unreached.end;
      unreached = { line, end: Math.max(end, unreached.end) };
      if (isMarked) return [];
    } else if (!result || result.state === 'ignored' || result.reasonCode === 'not-tried') {
      return [];
    }
    // The brace that opens a block is too small to be seen.
    const [code = ''] = old.split(/[\r\n]/);
    const span = code.trim() === '{' ? spanOf(line) : { line, column, endColumn: column + code.length };
    return { ...result, failure: undefined, span };
  });
}

/** A function without a name of its own, such as a callback, counts as part of the one around it. */
function shownFunctions(
  { mutants }: Source,
  results: ReadonlyMap<string, MutantResult>,
  executions: readonly Execution[],
): ShownFunction[] {
  const functions: { name: string; start: number; end: number; shown: ShownFunction }[] = [];
  const around = (offset: number): (typeof functions)[number] | undefined =>
    functions.findLast(({ start, end }) => start <= offset && offset < end);
  for (const { statement, tests, isComplete } of executions) {
    const { begins, function: name } = statement;
    if (begins?.kind !== 'function' || around(begins.start)?.name === name) continue;
    const shown = {
      line: begins.line,
      tests: isComplete ? tests.length : undefined,
      mutants: 0,
      killed: 0,
      undecided: 0,
    };
    functions.push({ name, start: begins.start, end: begins.end, shown });
  }
  for (const { id, start } of mutants) {
    const [state, shown] = [results.get(id)?.state, around(start)?.shown];
    if (!shown || !state || state === 'ignored') continue;
    shown.mutants++;
    if (isNoticed(state)) shown.killed++;
    if (state === 'error') shown.undecided++;
  }
  return functions.map(({ shown }) => shown);
}

type TestOfFile = Execution['tests'][number];

function lineStates(
  executions: readonly Execution[],
  isFailing: (test: TestOfFile) => boolean,
): [number, LineState][] {
  return firstOnEachLine(executions).map(({ statement: { line }, tests }) => [
    line,
    tests.length === 0 ? 'not-executed' : tests.some(isFailing) ? 'executed-by-failing-test' : 'executed',
  ]);
}

function failingTests(snapshot: ProjectSnapshot): (test: TestOfFile) => boolean {
  const byFile = new Map<string, Set<string>>();
  for (const { file, result } of snapshot.fileStates()) {
    for (const test of result?.tests ?? [])
      if (test.failure) byFile.set(file, (byFile.get(file) ?? new Set<string>()).add(testKey(test)));
  }
  return (test) => byFile.get(test.file)?.has(testKey(test)) ?? false;
}
