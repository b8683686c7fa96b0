import type { Observation } from '../../model/inputs.ts';
import { FUNCTION_PROBE_PREFIX } from '../../model/variant.ts';
import { intercept } from '../intercept.ts';

const PROBE_CALL = new RegExp(`${FUNCTION_PROBE_PREFIX}([0-9a-f]+)\\(\\d+\\)[;,]`, 'g');

/** Which functions of each module have run. */
export class FunctionHits {
  readonly #byModule = new Map<string, number[]>();
  readonly #observe: (observation: Observation) => void;

  constructor(observe: (observation: Observation) => void) {
    this.#observe = observe;
  }

  /** The array in which a module's probes set the index of each function that runs. */
  of(digest: string): number[] {
    const hits = this.#byModule.get(digest) ?? [];
    this.#byModule.set(digest, hits);
    return hits;
  }

  /**
   * Notices when a realm's code reads the text of a function with a probe, after which the engine
   * repeats the run without it. The probe is cut out meanwhile, so that the text still runs elsewhere.
   */
  watchSourceText(functionPrototype: object): void {
    intercept(functionPrototype, 'toString', (args, call) => {
      const text = call(args) as string;
      if (!text.includes(FUNCTION_PROBE_PREFIX)) return text;
      return text.replace(PROBE_CALL, (_, digest: string) => {
        this.#observe({ kind: 'source-read', digest });
        return '';
      });
    });
  }

  /** Reports what has run, and begins anew. */
  report(): void {
    for (const [digest, hits] of this.#byModule) {
      if (hits.length > 0)
        this.#observe({ kind: 'functions', digest, indexes: Object.keys(hits).map(Number) });
      // A module that outlives the run keeps its array.
      hits.length = 0;
    }
  }
}
