import { posix } from 'node:path';
import type { Contact } from './contacts.ts';
import type { Mutant } from './mutant.ts';

/** One mutant on its way through the test files that could notice it. */
export interface Case {
  mutant: Mutant;
  /** Those that it has yet to meet. */
  waiting: Contact[];
  /** Those that it passed in a warm worker, which a fresh one must confirm. */
  unconfirmed: Contact[];
}

export interface Appointment {
  of: Case;
  contact: Contact;
  /** `alone` is warm, with a control of its own at once. */
  how: 'warm' | 'alone' | 'fresh';
}

/** Queues the mutants by test file, so that a worker stays with one file for as long as that has work. */
export class Agenda {
  readonly #queues = new Map<string, Appointment[]>();
  /** By source file and test file. */
  readonly #kills = new Map<string, number>();

  /** Queues a mutant for its likeliest killer. False if it has met them all. */
  advance(of: Case): boolean {
    const likeliest = of.waiting
      .map((contact) => ({ contact, score: this.#score(of.mutant, contact) }))
      .toSorted((a, b) => b.score - a.score)[0]?.contact;
    const contact = likeliest ?? of.unconfirmed.shift();
    of.waiting = of.waiting.filter((other) => other !== contact);
    if (contact) this.add({ of, contact, how: likeliest ? 'warm' : 'fresh' });
    return contact !== undefined;
  }

  add(appointment: Appointment): void {
    // Fresh runs come last, as each costs the warm process.
    const key = `${appointment.how === 'fresh' ? 'fresh' : 'warm'} ${appointment.contact.standing.key}`;
    if (!this.#queues.get(key)?.push(appointment)) this.#queues.set(key, [appointment]);
  }

  /** `last` is the test file that this worker has run, and `taken` those that others are at. */
  take(last: string | undefined, taken: ReadonlySet<string | undefined>): Appointment | undefined {
    const rank = ([key, queue]: [string, Appointment[]]): number => {
      const file = queue[0]?.contact.standing.key;
      return key.startsWith('fresh')
        ? 0
        : file === last
          ? Infinity
          : queue.length / (taken.has(file) ? 1e6 : 1);
    };
    const own = this.#queues.get(`warm ${last}`);
    const [key, queue] = own
      ? [`warm ${last}`, own]
      : ([...this.#queues].toSorted((a, b) => rank(b) - rank(a))[0] ?? []);
    const next = queue?.shift();
    if (key !== undefined && queue?.length === 0) this.#queues.delete(key);
    return next;
  }

  /** Whether more of one source file's mutants wait for the same test file. */
  hasMoreLike({ of, contact }: Appointment): boolean {
    const [next] = this.#queues.get(`warm ${contact.standing.key}`) ?? [];
    return next?.how === 'warm' && next.of.mutant.file === of.mutant.file;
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
