import type { Standing, Survey } from '../freshness/survey.ts';
import type { Input } from '../model/record.ts';
import { isUnder } from '../project/paths.ts';
import type { Ledger, Reach } from './ledger.ts';
import type { Mutant, Source } from './mutant.ts';
import { isCompared } from './texts.ts';

/** How one test file meets one mutant. Tests go by their index in `reach`. */
export interface Contact {
  standing: Standing;
  reach: Reach;
  reached: number[];
  /** Those in which it would give another value. */
  infected: number[];
  /** Its source file had no probes in this test file, so `reached` holds every test, without evidence. */
  isAssumed?: true;
}

/** Says which test files meet a mutant, from their runs with probes or else from what `run` recorded. */
export class Contacts {
  readonly #ledger: Ledger;
  readonly #survey: Survey;
  readonly #digests: Map<string, string>;
  readonly #indexes = new WeakMap<object, Map<string, Input[]>>();

  constructor(ledger: Ledger, survey: Survey, sources: readonly Source[]) {
    this.#ledger = ledger;
    this.#survey = survey;
    this.#digests = new Map(sources.map(({ file, digest }) => [file, digest]));
  }

  /** `unknown` are the test files that must be run with probes before it can be said. */
  of(mutant: Mutant): { contacts: Contact[]; unknown: Standing[] } {
    const [contacts, typed, unknown]: [Contact[], Contact[], Standing[]] = [[], [], []];
    for (const standing of this.#ledger.standings) {
      const { reach, record } = this.#ledger.reachOf(standing) ?? {};
      const contact = reach && contactOf(mutant, standing, reach);
      if (contact) contacts.push(contact);
      else if (reach?.sources[mutant.file]) {
        if (reach.checksTypes) typed.push({ standing, reach, reached: [], infected: [] });
      } else if (
        record ? this.#mayRun(mutant, record, record.inputs) : this.#mayRunByResult(mutant, standing)
      )
        unknown.push(standing);
    }
    // One that no test executes is not tried for its types alone.
    const isExecuted = contacts.some(({ reached }) => reached.length > 0);
    return { contacts: isExecuted ? [...contacts, ...typed] : contacts, unknown };
  }

  #mayRunByResult(mutant: Mutant, standing: Standing): boolean {
    const { record, result } = standing;
    if (
      !record ||
      !result ||
      result.faults.length > 0 ||
      this.#survey.check(standing).freshness !== 'current'
    )
      return true;
    return this.#mayRun(mutant, record, this.#indexes.has(record) ? [] : record.groups.flat());
  }

  #mayRun({ file, functionIndex }: Mutant, record: object, inputs: readonly Input[]): boolean {
    let index = this.#indexes.get(record);
    if (!index) {
      this.#indexes.set(record, (index = new Map<string, Input[]>()));
      for (const input of inputs) {
        const key = input.kind === 'tree' ? '' : input.key;
        if (/^(?:module|file|tree)$/.test(input.kind)) index.set(key, [...(index.get(key) ?? []), input]);
      }
    }
    // Functions are numbered within one text.
    const runs = ({ digest, functions }: Input): boolean =>
      functionIndex === undefined ||
      digest !== this.#digests.get(file) ||
      (functions?.includes(functionIndex) ?? true);
    return (
      !!index.get(file)?.some(runs) ||
      !!index.get('')?.some(({ key, widened }) => widened !== 'unrecorded-process' && isUnder(key, file))
    );
  }
}

function contactOf(mutant: Mutant, standing: Standing, reach: Reach): Contact | undefined {
  const { file, id } = mutant;
  if (reach.unprobed.includes(file)) {
    const all = reach.tests.flatMap(({ state }, index) => (state === 'skipped' ? [] : [index]));
    return { standing, reach, reached: all, infected: all, isAssumed: true };
  }
  const { reached = [], infected = [] } = reach.sources[file]?.[id] ?? {};
  const mayMiss = reach.unmutated.includes(file) || (reach.broken !== undefined && file in reach.sources);
  return reached.length > 0 || mayMiss
    ? { standing, reach, reached, infected: isCompared(mutant) ? infected : reached }
    : undefined;
}
