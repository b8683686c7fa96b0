// Decides which mutant is tried against which test file next.
import { posix } from 'node:path';
import type { Way } from '../../judge/mutant.ts';
import type { MutantCoverage } from '../coverage.ts';
import type { Mutant } from '../mutant.ts';

/** About what a run costs before its first test, in a used process and in a new one. */
const RUN_MS = 20;
const NEW_PROCESS_MS = 1_000;
const FIRST_OF_EACH_FUNCTION = 2;

/** A mutant that has no verdict yet, with the test files that could still notice it. */
export interface OpenMutant {
  mutant: Mutant;
  /** The test files that the mutant has not been tried against. */
  untried: MutantCoverage[];
  /** The test files in which the mutant must be run again in a slower way, unless another file kills it. */
  unconfirmed: Omit<MutantJob, 'open'>[];
}

/** One mutant against one test file. */
export interface MutantJob {
  open: OpenMutant;
  coverage: MutantCoverage;
  way: Way;
  /** The job waits out a runaway under its test's own timeout. */
  waits?: boolean;
}

/** Queues the jobs by test file, so that a worker stays with one file for as long as that has work. */
export class MutantQueue {
  readonly #byTestFile = new Map<string, MutantJob[]>();
  /** These jobs come later, because each one ends a process that could be reused. */
  readonly #needingNewProcess: MutantJob[] = [];
  /** These come last of all, so that a budget is not spent on waiting. */
  readonly #waiting: MutantJob[] = [];
  /** How many mutants of each source file each test file has killed. */
  readonly #kills = new Map<string, number>();

  /** Queues a mutant for the test file most likely to kill it. False if no test file is left to try. */
  advance(open: OpenMutant): boolean {
    const [likeliest] = open.untried
      .map((coverage) => ({ coverage, score: this.#score(open.mutant, coverage) }))
      .toSorted((a, b) => b.score - a.score);
    open.untried = open.untried.filter((other) => other !== likeliest?.coverage);
    // A runaway most likely times out, which makes confirming any pass needless.
    open.unconfirmed.sort((a, b) => Number(!!b.waits) - Number(!!a.waits));
    const next = likeliest
      ? { coverage: likeliest.coverage, way: 'switched' as const }
      : open.unconfirmed.shift();
    if (next) this.#add({ open, ...next });
    return next !== undefined;
  }

  /** The next job of one test file, if there is one. */
  takeFor(testFile: string | undefined): MutantJob | undefined {
    const jobs = this.#byTestFile.get(testFile ?? '');
    if (jobs?.length === 1) this.#byTestFile.delete(testFile ?? '');
    return jobs?.shift();
  }

  /** A job of the test file with the most work, preferring files that no other worker is `busyWith`. */
  take(busyWith: ReadonlySet<string>): MutantJob | undefined {
    const [[testFile] = []] = [...this.#byTestFile].toSorted(
      ([a, jobsOfA], [b, jobsOfB]) =>
        Number(busyWith.has(a)) - Number(busyWith.has(b)) || jobsOfB.length - jobsOfA.length,
    );
    return this.takeFor(testFile) ?? this.#needingNewProcess.shift() ?? this.#waiting.shift();
  }

  noteKill({ file }: Mutant, { fileState }: MutantCoverage): void {
    this.#kills.set(file + fileState.key, (this.#kills.get(file + fileState.key) ?? 0) + 1);
  }

  #add(job: MutantJob): void {
    const { key } = job.coverage.fileState;
    if (job.way === 'fresh') (job.waits ? this.#waiting : this.#needingNewProcess).push(job);
    else if (!this.#byTestFile.get(key)?.push(job)) this.#byTestFile.set(key, [job]);
  }

  /**
   * A test file scores higher if more of its tests could notice the mutant, if it has killed other mutants
   * of the same source file, if it is named after that file, and if it is quick.
   */
  #score({ file }: Mutant, { fileState, reach, infected }: MutantCoverage): number {
    const stem = (path: string): string | undefined => posix.basename(path).split('.')[0];
    const odds =
      Math.sqrt(infected.length) *
      Math.sqrt(1 + (this.#kills.get(file + fileState.key) ?? 0)) *
      (stem(file) === stem(fileState.file) ? 4 : 1);
    const untilFirst = reach.tests[infected[0] ?? 0]?.durationMs ?? 0;
    const start = reach.endsProcess ? NEW_PROCESS_MS : RUN_MS;
    return odds / (start + untilFirst + Math.sqrt(reach.durationMs));
  }
}

/** Two batches: a few mutants of each function, and then the rest, with the functions taking turns. */
export function spreadOverFunctions(all: readonly OpenMutant[]): OpenMutant[][] {
  const counts = new Map<string, number>();
  const turns = all
    .map((open) => {
      const key = `${open.mutant.file} ${open.mutant.functionIndex}`;
      const turn = counts.get(key) ?? 0;
      counts.set(key, turn + 1);
      return { open, turn };
    })
    .toSorted((a, b) => a.turn - b.turn);
  return [true, false].map((isFirst) =>
    turns.filter(({ turn }) => turn < FIRST_OF_EACH_FUNCTION === isFirst).map(({ open }) => open),
  );
}
