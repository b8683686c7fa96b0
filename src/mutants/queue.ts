// Decides which mutant is tried against which test file next.
import { posix } from 'node:path';
import type { Contact } from './contacts.ts';
import type { Mutant } from './mutant.ts';

/** A mutant that has no verdict yet, with the test files that could still notice it. */
export interface OpenMutant {
  mutant: Mutant;
  /** The test files that it has not been tried against. */
  untried: Contact[];
  /** The test files that it passed in a used process, which a new process must confirm. */
  unconfirmed: Contact[];
}

/** One mutant against one test file. */
export interface MutantJob {
  open: OpenMutant;
  contact: Contact;
  /** It confirms a pass, in a new process. */
  confirms: boolean;
}

/** Queues the jobs by test file, so that a worker stays with one file for as long as that has work. */
export class MutantQueue {
  readonly #byTestFile = new Map<string, MutantJob[]>();
  /** These come last, as each ends a warm process. */
  readonly #confirming: MutantJob[] = [];
  /** By source file and test file. */
  readonly #kills = new Map<string, number>();

  /** Queues a mutant for its likeliest killer. False if no test file is left for it. */
  advance(open: OpenMutant): boolean {
    const [likeliest] = open.untried
      .map((contact) => ({ contact, score: this.#score(open.mutant, contact) }))
      .toSorted((a, b) => b.score - a.score);
    if (likeliest) {
      const { contact } = likeliest;
      const job = { open, contact, confirms: false };
      open.untried = open.untried.filter((other) => other !== contact);
      if (!this.#byTestFile.get(contact.standing.key)?.push(job))
        this.#byTestFile.set(contact.standing.key, [job]);
      return true;
    }
    const contact = open.unconfirmed.shift();
    if (contact) this.#confirming.push({ open, contact, confirms: true });
    return contact !== undefined;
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
    return this.takeFor(testFile) ?? this.#confirming.shift();
  }

  killed({ file }: Mutant, { standing }: Contact): void {
    this.#kills.set(file + standing.key, (this.#kills.get(file + standing.key) ?? 0) + 1);
  }

  /** Higher for a file with more tests that could notice it, that has killed its neighbours or is named after it, and that is quick. */
  #score({ file }: Mutant, { standing, reach, infected }: Contact): number {
    const stem = (path: string): string | undefined => posix.basename(path).split('.')[0];
    const odds =
      Math.sqrt(infected.length) *
      Math.sqrt(1 + (this.#kills.get(file + standing.key) ?? 0)) *
      (stem(file) === stem(standing.file) ? 4 : 1);
    const untilFirst = reach.tests[infected[0] ?? 0]?.durationMs ?? 0;
    return odds / (20 + untilFirst + Math.sqrt(reach.durationMs));
  }
}
