import type { Context } from '../experiment/context.ts';
import { allEnded } from '../experiment/crew.ts';
import type { Engine, Target } from '../experiment/engine.ts';
import { Hand } from '../experiment/hand.ts';
import { joined, Sealer } from '../freshness/sealer.ts';
import type { Standing } from '../freshness/survey.ts';
import { Bell } from '../model/bell.ts';
import type { RunFacts } from '../model/facts.ts';
import { sameTest } from '../model/identity.ts';
import { NO_RECORD, type SealedRecord } from '../model/record.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import type { Store } from '../store/store.ts';
import { Agenda, type Appointment } from './agenda.ts';
import type { Contacts } from './contacts.ts';
import type { Ledger } from './ledger.ts';
import { isSuspected, Meeting, type Met, type Suspected } from './meeting.ts';
import type { Mutant, Source } from './mutant.ts';
import { learnReach } from './reach-run.ts';
import { Texts } from './texts.ts';
import { pendingOf } from './verdict.ts';

export interface CampaignParts {
  context: Context;
  store: Store;
  engine: Engine;
  ledger: Ledger;
  contacts: Contacts;
  sources: readonly Source[];
}

/** Where no run can leave anything to the next, one control serves this many failures. */
const MOST_UNCONTROLLED = 32;

type Held = [Appointment, Suspected];

/** Tries mutants against the tests that could notice them, and enters each finding in the ledger as it comes. */
export class Campaign {
  /** Why test files could not be run at all. */
  readonly refusals = new Map<Standing, Refusal>();
  /** How many mutants were run. */
  executed = 0;
  readonly #parts: CampaignParts;
  readonly #texts = new Map<string, Texts>();
  readonly #sealer: Sealer;
  readonly #firstRuns = new Map<string, RunFacts>();
  readonly #coldRuns = new Map<string, RunFacts>();
  readonly #records = new WeakMap<SealedRecord, SealedRecord>();
  readonly #agenda = new Agenda();
  readonly #exact = new Set<string>();
  readonly #moved = new Bell();
  readonly #at = new Map<Hand, string>();
  readonly #progress = { activity: 'Trying mutants', done: 0, total: 0 };
  #failed = false;

  constructor(parts: CampaignParts) {
    this.#parts = parts;
    this.#sealer = new Sealer(parts.context, parts.store.memory);
    let first = 0;
    for (const source of parts.sources) {
      this.#texts.set(source.file, new Texts(source, first));
      first += source.mutants.length;
    }
  }

  async run(mutants: readonly Mutant[]): Promise<void> {
    const { context, contacts, ledger } = this.#parts;
    const hands = Array.from({ length: context.slots.jobs }, () => new Hand(context.isolate));
    const together = (work: (hand: Hand) => Promise<void>): Promise<unknown> =>
      allEnded(hands.map((hand) => work(hand).catch((error: unknown) => this.#fail(error))));
    try {
      const unknown = [...new Set(mutants.flatMap((mutant) => contacts.of(mutant).unknown))];
      const progress = { activity: 'Finding which tests reach what', done: 0, total: unknown.length };
      await together(async (hand) => {
        for (let next = unknown.shift(); next && !this.#failed; next = unknown.shift()) {
          await this.#learn(next, hand);
          context.onProgress({ ...progress, done: ++progress.done });
        }
      });
      for (const mutant of mutants) {
        const waiting = pendingOf(mutant, contacts.of(mutant).contacts, ledger);
        if (this.#agenda.advance({ mutant, waiting, unconfirmed: [] })) this.#progress.total++;
      }
      await together((hand) => this.#work(hand));
    } finally {
      for (const hand of hands) hand.close();
    }
  }

  async #learn(standing: Standing, hand: Hand): Promise<void> {
    const { context, ledger } = this.#parts;
    const learnt = await this.#inSlot(standing, (target) =>
      learnReach(target, [...this.#texts.values()], hand, context.timeoutMs),
    );
    if (learnt instanceof Refusal) return void this.refusals.set(standing, learnt);
    this.#at.set(hand, standing.key);
    this.#firstRuns.set(standing.key, learnt.run);
    ledger.keepReach(standing, learnt.reach, this.#sealer.seal(learnt.run));
  }

  async #work(hand: Hand): Promise<void> {
    const held: Held[] = [];
    while (this.#progress.done < this.#progress.total && !this.#failed) {
      const next = this.#agenda.take(this.#at.get(hand), new Set(this.#at.values()));
      if (!next) {
        await this.#moved.next();
        continue;
      }
      const { standing } = next.contact;
      this.#at.set(hand, standing.key);
      const refusal = await this.#inSlot(standing, async (target) => {
        await this.#meet(next, target, hand, held);
        const { keptPackages, leavesTraces } = next.contact.reach;
        const leavesNothing = !keptPackages && !leavesTraces && !hand.tracesOf(standing.file).any;
        const mayWait = next.how === 'warm' && leavesNothing && held.length < MOST_UNCONTROLLED;
        if (!mayWait || !this.#agenda.hasMoreLike(next)) await this.#control(held.splice(0), hand);
      });
      if (refusal instanceof Refusal) {
        const lost = new Set([next, ...held.splice(0).map(([appointment]) => appointment)]);
        for (const one of lost)
          this.#settle(one, {
            encounter: { kind: 'error', code: 'cannot-run', detail: refusal.message },
            runs: [],
          });
      }
      this.#moved.ring();
    }
  }

  async #meet(appointment: Appointment, target: Target, hand: Hand, held: Held[]): Promise<void> {
    const { of, contact, how } = appointment;
    const { mutant } = of;
    const {
      settings: { assertionErrors },
      timeoutMs,
    } = this.#parts.context;
    const texts = this.#texts.get(mutant.file) as Texts;
    const meeting = new Meeting(
      {
        mutant,
        texts,
        contact,
        target,
        assertionErrors,
        timeoutMs,
        exact: this.#exact.has(mutant.file),
        coldRuns: this.#coldRuns,
      },
      hand,
    );
    const met = how === 'fresh' || this.#parts.context.isolate ? await meeting.fresh() : await meeting.warm();
    if (met === 'doubt') {
      this.#agenda.add({ ...appointment, how: 'fresh' });
    } else if (met === 'unconfirmed') {
      of.unconfirmed.push(contact);
      this.#agenda.advance(of);
    } else if (isSuspected(met)) {
      held.push([appointment, met]);
    } else {
      this.#settle(appointment, met);
    }
  }

  /** One unmutated run, as far as the last of the failing tests, decides whether the failures were the mutants' own. */
  async #control(held: readonly Held[], hand: Hand): Promise<void> {
    const [appointment, suspected] = held.at(-1) ?? [];
    if (!appointment || !suspected) return;
    const { tests } = appointment.contact.reach;
    const indexOf = ([, { encounter }]: Held): number => {
      const killer = encounter.kind === 'killed' && encounter.test;
      return (killer && tests.findIndex((test) => sameTest(test, killer)) + 1) || Infinity;
    };
    const last = tests[Math.max(...held.map(indexOf)) - 1];
    // A control with switches also vouches for the mutants that had a text of their own.
    const { meeting } = held.find(([{ of }]) => of.mutant.host.switchable)?.[1] ?? suspected;
    const control = await meeting.control({ upTo: last && { name: last.name, occurrence: last.occurrence } });
    if (!control && held.length === 1) this.#exact.add(appointment.of.mutant.file);
    // What one run left may have failed the next, and been cleared by a third.
    const serves = control && (held.length === 1 || !hand.tracesOf(appointment.contact.standing.file).any);
    for (const [one, { encounter, runs, process = hand.process }] of held) {
      if (serves && process === hand.process) this.#settle(one, { encounter, runs: [control, ...runs] });
      else this.#agenda.add({ ...one, how: held.length === 1 ? 'fresh' : 'alone' });
    }
    if (!control) hand.close();
  }

  #settle({ of, contact }: Appointment, { encounter, runs }: Met): void {
    const { ledger, context } = this.#parts;
    ledger.keepEncounter(
      of.mutant,
      contact.standing,
      encounter,
      this.#recordOf(of.mutant, contact.standing, runs),
    );
    const isOver = encounter.kind === 'killed' || encounter.kind === 'timeout';
    if (encounter.kind === 'killed') this.#agenda.killed(of.mutant, contact);
    if (!isOver && this.#agenda.advance(of)) return;
    this.executed = ++this.#progress.done;
    context.onProgress({ ...this.#progress });
  }

  #recordOf({ file, innerFunctions }: Mutant, standing: Standing, runs: readonly RunFacts[]): SealedRecord {
    const first = this.#firstRuns.get(standing.key) ?? runs.find(({ ending }) => ending.kind === 'finished');
    const unmutated = this.#parts.ledger.reachOf(standing)?.record;
    if (!first || !unmutated || runs.length === 0) return NO_RECORD;
    this.#firstRuns.set(standing.key, first);
    // A switch holds its own copy of the functions in it, which has no probes.
    const copied = {
      kind: 'functions' as const,
      digest: this.#texts.get(file)?.source.digest ?? '',
      indexes: innerFunctions,
    };
    const sealed = this.#sealer.seal(first, [
      ...runs,
      { ...first, inputs: { ...first.inputs, observations: [copied] } },
    ]);
    const record = this.#records.get(sealed) ?? joined([sealed, unmutated]);
    this.#records.set(sealed, record);
    return record;
  }

  async #inSlot<T>(
    { suite, workspace, project, file }: Standing,
    work: (target: Target) => Promise<T>,
  ): Promise<T | Refusal> {
    const { context, engine } = this.#parts;
    const inSession = async (): Promise<T> => {
      const session = await engine.session(suite.workspace, suite.launch);
      const target = {
        file: { workspace, project, file },
        workspace: suite.workspace,
        launch: suite.launch,
        session,
      };
      return context.slots.take(suite.workspace, () => work(target));
    };
    const outcome = await orRefusal(inSession());
    context.signal.throwIfAborted();
    return outcome;
  }

  #fail(error: unknown): never {
    this.#failed = true;
    this.#moved.ring();
    throw error;
  }
}
