import type { RunFacts } from '../../model/facts.ts';
import type { Observation } from '../../model/inputs.ts';
import type { CheckerMemory, SealedRecord } from '../../model/record.ts';
import type { CheckerContext } from '../check/checker.ts';
import { seal } from './seal.ts';

/**
 * Seals the records of many experiments. Runs that observed the same things share one record,
 * because most runs of a test file observe nothing new.
 */
export class Sealer {
  readonly #context: CheckerContext;
  readonly #memory: CheckerMemory;
  readonly #seenIn = new WeakMap<RunFacts, Set<string>>();
  readonly #sealed = new WeakMap<RunFacts, Map<string, SealedRecord>>();

  constructor(context: CheckerContext, memory: CheckerMemory) {
    this.#context = context;
    this.#memory = memory;
  }

  /** `runs` are later runs of the same test file as `baseline`. */
  seal(baseline: RunFacts, runs: readonly RunFacts[] = []): SealedRecord {
    const seen = this.#seenIn.get(baseline) ?? new Set(baseline.inputs.observations.flatMap(keysOf));
    this.#seenIn.set(baseline, seen);
    const others = runs.filter((run) => run !== baseline);
    const news = others.flatMap(({ inputs }) => inputs.observations.flatMap(keysOf));
    const endings = new Set([baseline, ...others].map(({ ending }) => ending.kind === 'finished'));
    const key = [...endings, ...new Set(news.filter((one) => !seen.has(one)))].join('\n');

    const known = this.#sealed.get(baseline) ?? new Map<string, SealedRecord>();
    this.#sealed.set(baseline, known);
    const record = known.get(key) ?? seal([baseline, ...others], this.#context, this.#memory);
    known.set(key, record);
    return record;
  }
}

/** Joins records into one that is current only while all of them are. */
export function joined(records: readonly SealedRecord[]): SealedRecord {
  const [first, ...more] = new Set(records);
  if (first && more.length === 0) return first;
  const inputs = new Map(records.flatMap((record) => record.inputs).map((one) => [JSON.stringify(one), one]));
  return { inputs: [...inputs.values()], doubt: records.find(({ doubt }) => doubt)?.doubt };
}

function keysOf(seen: Observation): string[] {
  return seen.kind === 'functions'
    ? seen.indexes.map((index) => `${seen.digest} ${index}`)
    : [JSON.stringify(seen)];
}
