// Makes the view of the tests: each test with its line and state, and a mark for each failure.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Context } from '../../experiment/context.ts';
import { dependenceOn } from '../../freshness/results/dependence.ts';
import { placeHolds } from '../../freshness/results/failure-places.ts';
import { isOutOfReach, problemsOfFile } from '../../freshness/results/problems.ts';
import type { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import type { TestFailure } from '../../freshness/results/result.ts';
import { TestScope } from '../../freshness/results/scope.ts';
import { byTestFile, fileStanding, tally, testsOf, type Launches } from '../../freshness/results/tally.ts';
import { memoized } from '../../model/memoized.ts';
import type { Place } from '../../model/place.ts';
import type { Scheduler } from '../scheduling/scheduler.ts';
import { lineSpans, textSeenBy } from './file-text.ts';
import type { Scripts } from './scripts.ts';
import type { ProjectStatus, ShownTest, Span, TestsEntry, View } from './view.ts';

export interface TestsViewParts {
  context: Context;
  snapshot: ProjectSnapshot;
  scheduler: Scheduler;
  scripts: Scripts;
  open: readonly string[];
}

export async function testsView(parts: TestsViewParts): Promise<View<TestsEntry>> {
  const { snapshot, scripts, open } = parts;
  const testFiles = byTestFile(snapshot.fileStates());
  scripts.keepOnly(new Set([...open, ...testFiles.map(([{ file }]) => file)]));
  const entries = new Entries(parts);
  for (const file of open) entries.addOpenFile(file);
  for (const launches of testFiles) {
    // The first view parses every test file, and must not hold up the runs.
    if (!scripts.has(launches[0].file)) await nextTurn();
    entries.addTestFile(launches);
  }
  return { files: entries.files, status: statusOf(parts) };
}

class Entries {
  readonly files = new Map<string, TestsEntry>();
  readonly #parts: TestsViewParts;
  readonly #running: Set<string>;
  readonly #spansIn = memoized((file: string) => {
    const text = textSeenBy(this.#parts.snapshot.checker, file);
    return { at: text === undefined ? undefined : lineSpans(text) };
  });

  constructor(parts: TestsViewParts) {
    this.#parts = parts;
    this.#running = new Set(parts.scheduler.describe().running.map(({ file }) => file));
  }

  addOpenFile(file: string): void {
    this.#entry(file).text = textSeenBy(this.#parts.snapshot.checker, file);
    this.#unparsed(file);
  }

  addTestFile(launches: Launches): void {
    const { snapshot, scripts } = this.#parts;
    const { file, project, freshness } = fileStanding(snapshot, launches);
    const script = scripts.of(file, snapshot.checker);
    const tests = testsOf(launches).map((test): ShownTest => ({
      ...test,
      project,
      freshness,
      line: script.lineOf(test),
      failure: test.failure && this.#withPlacesThatHold(test.failure, launches),
    }));
    const entry = this.#entry(file);
    Object.assign(entry, { tests: [...(entry.tests ?? []), ...tests], isRunning: this.#running.has(file) });

    // The result of a run that crashed can never be current, and stands until something changes.
    const isOutdated = launches.some((fileState) => snapshot.check(fileState).changes.length > 0);
    if (freshness !== 'current' && (isOutdated || entry.isRunning)) return;
    const faults = launches.flatMap(({ result }) => result?.faults ?? []);
    const loadFault = faults.find(({ kind }) => kind === 'load-failed');
    if (loadFault && this.#blameSyntaxError(launches, loadFault.message)) return;
    for (const test of tests) this.#mark(file, test);
    for (const fault of faults) {
      if (tests.some(({ failure }) => failure?.message === fault.message)) continue;
      this.#mark(file, { name: [], freshness, failure: this.#withPlacesThatHold(fault, launches) });
    }
  }

  /** Marks the failing line, and a line of the test file too if that lies in another file. */
  #mark(file: string, test: Pick<ShownTest, 'name' | 'freshness' | 'failure' | 'line'>): void {
    const { name, freshness, failure } = test;
    if (!failure) return;
    const { place, calledFrom } = failure;
    const places = place?.file === file ? [place] : [calledFrom ?? { file, line: test.line ?? 1 }, place];
    for (const at of places.filter((one) => one !== undefined)) {
      const span = this.#spanOf(at);
      if (!span) continue;
      const marks = (this.#entry(at.file).failures ??= []);
      const same = marks.find(
        (mark) => mark.span.line === span.line && mark.failure.message === failure.message,
      );
      if (same) same.otherTests++;
      else marks.push({ span, test: { file, name }, otherTests: 0, failure, freshness });
    }
  }

  /** If a test file needs a file that does not parse, that file's one mark stands for the failure. */
  #blameSyntaxError([{ file, record }]: Launches, loadError: string): boolean {
    const { snapshot, context, open } = this.#parts;
    const isNeeded = (other: string): boolean =>
      other === file ||
      (!!record && dependenceOn(other, snapshot.checker, context.settings)(record).length > 0);
    const blamed = [file, ...open].find((other) => this.#unparsed(other) && isNeeded(other));
    const unparsed = blamed === undefined ? undefined : this.#unparsed(blamed);
    if (unparsed) Object.assign(unparsed, { testFiles: unparsed.testFiles + 1, loadError });
    return unparsed !== undefined;
  }

  #unparsed(file: string): TestsEntry['unparsed'] {
    const { syntaxError } = this.#parts.scripts.of(file, this.#parts.snapshot.checker);
    const span = syntaxError && this.#spanOf({ file, line: syntaxError.line });
    return span && (this.#entry(file).unparsed ??= { span, message: syntaxError.message, testFiles: 0 });
  }

  #withPlacesThatHold(failure: TestFailure, launches: Launches): TestFailure {
    const held = (place: Place | undefined): Place | undefined =>
      place && placeHolds(place, launches, this.#parts.snapshot.checker) ? place : undefined;
    return { ...failure, place: held(failure.place), calledFrom: held(failure.calledFrom) };
  }

  #spanOf({ file, line }: Pick<Place, 'file' | 'line'>): Span | undefined {
    return this.#spansIn(file).at?.(line);
  }

  #entry(file: string): TestsEntry {
    const entry = this.files.get(file) ?? {};
    this.files.set(file, entry);
    return entry;
  }
}

function statusOf({ context, snapshot, scheduler }: TestsViewParts): ProjectStatus {
  const scope = new TestScope(snapshot, {}, context.settings);
  const { counts, problems } = tally(snapshot, scope, scheduler.planner.problems(snapshot, scope));
  const marked = new Set(
    snapshot
      .fileStates()
      .flatMap(problemsOfFile)
      .map(({ reason }) => reason),
  );
  return {
    activity: scheduler.describe().activity,
    counts,
    problems: problems
      // The daemon is about to list what is not listed.
      .filter(({ kind, reason }) => kind !== 'not-listed' && !marked.has(reason))
      .map((problem) => ({ reason: problem.reason, next: problem.next, blocks: !isOutOfReach(problem) })),
  };
}
