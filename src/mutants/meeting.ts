import type { Target } from '../experiment/engine.ts';
import type { Hand } from '../experiment/hand.ts';
import { readMutantRun, type MutantReading } from '../experiment/judge-mutant.ts';
import { firstRunLimit, hangLimit, suspicionLimit } from '../experiment/limits.ts';
import { usedUnmutated } from '../experiment/unmutated.ts';
import type { RunFacts } from '../model/facts.ts';
import { failureOf } from '../model/failure.ts';
import { bareName, sameTest, type TestName } from '../model/identity.ts';
import type { Replacement } from '../model/variant.ts';
import type { RunRequest } from '../runners/contract.ts';
import { isScript } from '../source/parse.ts';
import type { Contact } from './contacts.ts';
import type { Encounter } from './ledger.ts';
import type { Mutant } from './mutant.ts';
import type { Texts } from './texts.ts';

/** A mutant and a test file that could notice it. */
export interface Pairing {
  mutant: Mutant;
  texts: Texts;
  contact: Contact;
  target: Target;
  /** The file's switches have proven unsound, so each of its mutants is loaded as it would be on disk. */
  exact: boolean;
  assertionErrors: readonly string[];
  timeoutMs: number;
  /** By test file, an unmutated run in a new process, where one was needed. Shared by all pairings. */
  coldRuns: Map<string, RunFacts>;
}

export interface Met {
  encounter: Encounter;
  runs: RunFacts[];
}

/** A failure in a warm worker, which counts once its control has passed in the same process. */
export interface Suspected extends Met {
  meeting: Meeting;
  /** Absent if the run had a fresh process. */
  process?: number;
}

export function isSuspected(met: Met): met is Suspected {
  return 'meeting' in met;
}

/** A shortcut costs a control of its own, so it must save more than that. */
const WORTH_SKIPPING_MS = 40;

/** The runs that decide what one test file does with one mutant. */
export class Meeting {
  readonly pairing: Pairing;
  readonly #hand: Hand;
  readonly #red: TestName[];
  readonly #local: boolean;

  constructor(pairing: Pairing, hand: Hand) {
    this.pairing = pairing;
    this.#hand = hand;
    this.#red = pairing.contact.reach.tests.filter(({ state }) => state === 'red').map(bareName);
    this.#local = pairing.target.session.keepsBodiesLocal ?? false;
  }

  /** `doubt` asks for a fresh process; `unconfirmed` does so only if no other file kills the mutant. */
  async warm(): Promise<Met | Suspected | 'doubt' | 'unconfirmed'> {
    const { reach } = this.pairing.contact;
    const skip = this.#shortcut();
    if (skip) {
      const { run, reading } = await this.#mutated({ skip });
      if (reading.kind === 'passed' && reach.keptPackages) return 'unconfirmed';
      if (reading.kind === 'endless') return 'doubt';
      const killer = reading.kind === 'failed' && reading.plain && reading.test;
      const controls = killer && (await this.#actsAsInPlace(killer, skip, run));
      if (controls) return { encounter: encounterOf(reading), runs: [run, ...controls] };
    }
    const { run, reading } = await this.#mutated({});
    if (reading.kind === 'passed')
      return run.runInProcess > 1 && reach.keptPackages ? 'unconfirmed' : this.#passed(run);
    if (reading.kind !== 'failed' || !reading.plain || run.inheritedPackages) return 'doubt';
    return {
      meeting: this,
      encounter: encounterOf(reading),
      runs: [run],
      process: run.runInProcess > 1 ? this.#hand.process : undefined,
    };
  }

  /** The mutant's own text, first in a new process, under the tests' own timeouts. */
  async fresh(): Promise<Met> {
    const { mutant, texts } = this.pairing;
    const variant = [texts.exact(mutant, this.#local)];
    const run = await this.#run({ variant, bail: { except: this.#red } }, hangLimit, 'runFresh');
    const reading = this.#read(run);
    if (reading.kind === 'passed') return this.#passed(run);
    if (reading.kind === 'void') return { encounter: { kind: 'error', code: 'no-test-ran' }, runs: [run] };
    const request = { variant: [], upTo: reading.test };
    let control = await this.#run(request, hangLimit);
    if (!this.#isGreen(control) && control.runInProcess > 1)
      control = await this.#run(request, hangLimit, 'runFresh');
    return {
      encounter: this.#isGreen(control) ? encounterOf(reading) : { kind: 'error', code: 'flaky' },
      runs: [control, run],
    };
  }

  /** The same text with no mutant on, as far as a test. Nothing if it fails. */
  async control(choice: { upTo?: TestName; skip?: TestName[] }): Promise<RunFacts | undefined> {
    const variant = this.#isSwitched() ? [this.pairing.texts.switched(this.#local)] : [];
    const run = await this.#run({ ...choice, variant }, suspicionLimit);
    return this.#isGreen(run) ? run : undefined;
  }

  /**
   * The reach may have been timed in a warm process. A new one has more to load, so a hang
   * while it does counts only against the time that a new one takes without the mutant.
   */
  async #run(
    request: Omit<RunRequest, 'file' | 'limit'>,
    limitOf: typeof hangLimit,
    how: 'run' | 'runFresh' = 'run',
  ): Promise<RunFacts> {
    const { target, contact, coldRuns, timeoutMs } = this.pairing;
    const cold = coldRuns.get(contact.standing.key);
    const run = await this.#hand[how](target, { ...request, limit: limitOf(cold ?? contact.reach) });
    const { ending, runInProcess } = run;
    if (cold || runInProcess > 1 || ending.kind !== 'hung' || ending.step !== 'load') return run;
    const timed = await this.#hand.runFresh(target, { variant: [], limit: firstRunLimit(timeoutMs) });
    coldRuns.set(contact.standing.key, timed);
    return this.#run(request, limitOf, how);
  }

  async #mutated(choice: { skip?: TestName[] }): Promise<{ run: RunFacts; reading: MutantReading }> {
    const { mutant, texts } = this.pairing;
    const text: Replacement = this.#isSwitched()
      ? texts.switched(this.#local)
      : texts.exact(mutant, this.#local);
    const request = {
      ...choice,
      variant: [text],
      active: texts.numberOf(mutant),
      bail: { except: this.#red },
    };
    const run = await this.#run(request, suspicionLimit);
    return { run, reading: this.#read(run) };
  }

  /** The tests that cannot notice the mutant, if leaving them out saves time. */
  #shortcut(): TestName[] | undefined {
    const { mutant, contact } = this.pairing;
    const { reach, infected } = contact;
    const wanted = new Set(infected);
    const others = reach.tests.filter(({ state }, index) => state !== 'skipped' && !wanted.has(index));
    const before = reach.keptPackages
      ? others
      : others.filter((test) => reach.tests.indexOf(test) < (infected[0] ?? 0));
    const saved = before.reduce((sum, { durationMs }) => sum + durationMs, 0);
    return saved > WORTH_SKIPPING_MS && mutant.file in reach.sources ? others.map(bareName) : undefined;
  }

  /** A test that failed without the tests before it counts only if it passes so too, executing just what it does in its place. */
  async #actsAsInPlace(
    killer: TestName,
    skip: TestName[],
    failed: RunFacts,
  ): Promise<RunFacts[] | undefined> {
    const { mutant, texts, contact } = this.pairing;
    const { reach } = contact;
    const control = await this.control({ skip, upTo: killer });
    if (
      !control ||
      failed.inheritedPackages ||
      (failed.runInProcess > 1 && control.runInProcess !== failed.runInProcess + 1)
    )
      return undefined;
    const probed = await this.#run(
      { variant: [texts.probed(this.#local)], skip, upTo: killer },
      suspicionLimit,
    );
    const index = reach.tests.findIndex((test) => sameTest(test, killer));
    const alone = new Set(probed.tests.find((test) => sameTest(test, killer))?.reached);
    const isAlike = (other: Mutant): boolean =>
      alone.has(texts.numberOf(other)) === !!reach.sources[mutant.file]?.[other.id]?.reached.includes(index);
    return this.#isGreen(probed) && texts.source.mutants.every(isAlike) ? [control] : undefined;
  }

  #isSwitched(): boolean {
    const { mutant, target, contact, exact } = this.pairing;
    return (
      !exact &&
      mutant.host.switchable &&
      isScript(mutant.file) &&
      !target.session.checksTypes &&
      mutant.file in contact.reach.sources
    );
  }

  #passed(run: RunFacts): Met {
    const unmutated = usedUnmutated(this.pairing.mutant.file, run.inputs);
    return {
      encounter: unmutated ? { kind: 'error', code: 'ran-unmutated' } : { kind: 'passed' },
      runs: [run],
    };
  }

  #read(run: RunFacts): MutantReading {
    const { mutant, assertionErrors } = this.pairing;
    return readMutantRun(run, this.#red, { assertionErrors, underTest: [mutant.file] });
  }

  #isGreen(run: RunFacts): boolean {
    return readMutantRun(run, this.#red, { assertionErrors: [], underTest: [] }).kind === 'passed';
  }
}

function encounterOf(reading: MutantReading): Encounter {
  if (reading.kind === 'endless') return { kind: 'timeout', test: reading.test };
  if (reading.kind !== 'failed') return { kind: 'passed' };
  const { evidence, test, error } = reading;
  // Code behind a switch is not at its own place.
  return {
    kind: 'killed',
    evidence,
    test,
    failure: error && { message: failureOf(error).message.slice(0, 300) },
  };
}
