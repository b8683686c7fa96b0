// Rewrites a source file for `mutate`: with probes, with switches, or with exactly one mutant.
import { PROBE_GLOBAL, type Replacement } from '../model/variant.ts';
import { mayHaveProbes } from '../runtime/instrument.ts';
import { functionProbes, probeFunctions } from '../source/function-probes.ts';
import { reachCall } from '../source/probe.ts';
import { withWraps, wrapOf, type Wrap } from '../source/sites.ts';
import { mutatedText, type Mutant, type Source, type Traced } from './mutant.ts';
import type { Statement } from './statements.ts';

const PROBES = `globalThis.${PROBE_GLOBAL}?.`;

/**
 * The forms in which tests load one source file. In each method, `keepsBodiesLocal` says that the runner's
 * transforms keep an edit within its function, so probes may also record which functions run.
 */
export class InstrumentedSource {
  readonly source: Source;
  /** The statements that get probes. */
  readonly statements: readonly Statement[];
  readonly #numbers: Map<Traced, number>;
  readonly #made = new Map<string, Replacement>();

  /** By file. Each mutant and statement gets a number that is unique among all these sources. */
  static of(sources: readonly Source[]): Map<string, InstrumentedSource> {
    let first = 0;
    return new Map(
      sources.map((source) => {
        const instrumented = new InstrumentedSource(source, first);
        first += instrumented.traced.length;
        return [source.file, instrumented];
      }),
    );
  }

  constructor(source: Source, first: number) {
    this.source = source;
    this.statements = source.statements ?? [];
    this.#numbers = new Map(this.traced.map((traced, at) => [traced, first + at]));
  }

  get traced(): Traced[] {
    return [...this.source.mutants, ...this.statements];
  }

  numberOf(traced: Traced): number {
    return this.#numbers.get(traced) ?? -1;
  }

  /**
   * The original code, with probes that report each mutant reached and whether it would give another
   * value.
   */
  probed(keepsBodiesLocal: boolean): Replacement {
    return this.#wrapped('probed', keepsBodiesLocal, (mutant) => this.#probe(mutant), this.statements);
  }

  /** The code with every switchable mutant behind a switch. A run turns one on by its number. */
  switched(keepsBodiesLocal: boolean): Replacement {
    return this.#wrapped('switched', keepsBodiesLocal, (mutant) =>
      mutant.site.switchable ? this.#switch(mutant) : undefined,
    );
  }

  /** The code with one mutant written into it, as it would be on disk. */
  exact(mutant: Mutant, keepsBodiesLocal: boolean): Replacement {
    const { file, digest, text: original } = this.source;
    const unprobed = mutatedText(original, mutant);
    const text =
      keepsBodiesLocal && mayHaveProbes(file, original)
        ? probeFunctions(file, unprobed, digest, original)
        : undefined;
    return { file, text: text ?? unprobed, unprobed, stamp: { digest, probed: text !== undefined } };
  }

  /** The code with `wrapFor` applied to each mutant, and a probe at each statement. The result is cached under the name `form`. */
  #wrapped(
    form: string,
    keepsBodiesLocal: boolean,
    wrapFor: (mutant: Mutant) => Wrap | undefined,
    statements: readonly Statement[] = [],
  ): Replacement {
    const known = this.#made.get(`${form} ${keepsBodiesLocal}`);
    if (known) return known;
    const { file, text, digest, mutants } = this.source;
    const startsStatement = new Set(
      mutants.flatMap(({ site }) => (site.startsStatement ? [site.start] : [])),
    );
    const needsJsxBraces = new Map(
      mutants.flatMap(({ site }) => (site.needsJsxBraces ? [[site.start, site.end] as const] : [])),
    );
    const wraps: Wrap[] = [
      ...[...startsStatement].map((start) => ({ start, end: start, before: ';', after: '' })),
      ...[...needsJsxBraces].map(([start, end]) => ({ start, end, before: '{', after: '}' })),
      ...statements.map((statement) => wrapOf(statement.site, reachCall(this.numberOf(statement)))),
      // A statement's wrap goes outside that of an expression which fills it.
      ...mutants
        .toSorted((a, b) => Number(a.site.form === 'expression') - Number(b.site.form === 'expression'))
        .flatMap((mutant) => wrapFor(mutant) ?? []),
    ];
    const functions =
      keepsBodiesLocal && mayHaveProbes(file, text) ? functionProbes(file, text, digest) : undefined;
    const unprobed = withWraps(text, wraps);
    const whole = functions ? withWraps(text, [...functions.wraps, ...wraps]) + functions.footer : unprobed;
    const made = {
      file,
      text: whole,
      unprobed,
      uninstrumented: text,
      stamp: { digest, probed: functions !== undefined },
    };
    this.#made.set(`${form} ${keepsBodiesLocal}`, made);
    return made;
  }

  #probe(mutant: Mutant): Wrap {
    const { form, start, end, operands, isCondition } = mutant.site;
    const number = this.numberOf(mutant);
    if (form === 'statement' && mutant.operator === 'call')
      return { start, end, before: `{${reachCall(number)};`, after: '}' };
    if (form !== 'expression') return { start, end: start, before: `;${reachCall(number)};`, after: '' };
    const values = [this.source.text.slice(start, end), this.#siteWith(mutant)].map(
      (code) => `${isCondition ? '!!' : ''}(${code})`,
    );
    const call = probeComparesValues(mutant)
      ? `${PROBES}compare(${number},()=>[${operands?.join()}],()=>[${values.join()}])`
      : reachCall(number);
    return { start, end, before: `(${call},`, after: ')' };
  }

  #switch(mutant: Mutant): Wrap {
    const { form, start, end } = mutant.site;
    const on = `${PROBES}on(${this.numberOf(mutant)})`;
    if (form === 'expression')
      return { start, end, before: `(${on}?(${this.#siteWith(mutant)}):(`, after: '))' };
    if (form === 'function-body') return { start, end: start, before: `;if(${on})return;`, after: '' };
    return { start, end, before: `{if(!${on}){`, after: '}}' };
  }

  #siteWith({ site, start, end, text: code }: Mutant): string {
    const { text } = this.source;
    return text.slice(site.start, start) + code.replace(/^;/, '') + text.slice(end, site.end);
  }
}

/**
 * Whether a mutant's probe also evaluates the mutated expression, and compares its value with the
 * original's.
 */
export function probeComparesValues({ site, old, text }: Mutant): boolean {
  return site.operands !== undefined && !`${old}${text}`.includes('\n');
}
