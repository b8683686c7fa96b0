// Gives the texts that built files would have if the sources of a variant were built again.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../model/refusal.ts';
import { plainTextOf, type Replacement, type Variant } from '../../model/variant.ts';
import { digestOf } from '../../project/digests.ts';
import { textOf } from '../../project/files.ts';
import { carryChanges, type TextEdit } from '../../source/built/carry.ts';
import { builtFunctions } from '../../source/built/functions.ts';
import type { MappedBuild } from '../../source/built/mapped-build.ts';
import { scriptOf } from '../../source/nodes.ts';
import { probeChanges, reachCall } from '../../source/probe.ts';
import { withProbes, type Site } from '../../source/sites.ts';
import { Builds } from './builds.ts';
import { mappedBuild, textBuiltFrom } from './source-map.ts';

/** Builds changed sources in a copy of the project, with the `prepare` setting. */
export interface Rebuilder {
  /**
   * The built files that change with these texts of sources. `outputs` are among those that tests load.
   * Throws a `Refusal` if that cannot be learnt.
   */
  rebuild(sources: Variant, outputs: readonly string[]): Promise<Variant>;
  close(): Promise<void>;
}

export interface BuiltVariant {
  replacements: Variant;
  /** The sources that have only probes or switches, which their builds go without. */
  unprobed: string[];
  /** The functions of those sources that have a probe in a build. */
  functions: TracedFunction[];
}

export interface TracedFunction {
  file: string;
  output: string;
  /** The range of its body in the source. */
  body: [start: number, end: number];
  probe: number;
}

/** Above the number of any mutant, and of the probe that says that its text was read. */
const FIRST_FUNCTION_PROBE = 2 ** 30;

/** A source of the variant, and the built files that hold it. */
interface Held {
  source: Replacement;
  outputs: string[];
}

export class BuiltVariants {
  readonly builds: Builds;
  readonly #root: string;
  readonly #rebuilder: Rebuilder | undefined;
  readonly #mapped = new Map<string, MappedBuild | undefined>();

  constructor(root: string, rebuilder?: Rebuilder) {
    this.builds = new Builds(root);
    this.#root = root;
    this.#rebuilder = rebuilder;
  }

  /** For a test file that loads these built files. Throws a `Refusal` that names one which cannot be changed. */
  async of(variant: Variant, loaded: readonly string[]): Promise<BuiltVariant> {
    const held = variant
      .map((source) => ({ source, outputs: loaded.filter((file) => this.builds.holds(file, source.file)) }))
      .filter(({ outputs }) => outputs.length > 0);
    const copied = held.filter(({ source, outputs }) =>
      outputs.every((output) => this.#textOf(output) === this.#textOf(source.file)),
    );
    const compiled = held.filter((one) => !copied.includes(one));
    const changed = compiled.filter(({ source }) => plainTextOf(source) !== this.#textOf(source.file));
    const probe = changed.find(({ source }) => source.probe !== undefined)?.source.probe;
    const built = changed.length > 0 ? await this.#build(changed) : [];
    const unchanged = compiled.filter((one) => !changed.includes(one));
    const traced = this.#traced(changed.length > 0 ? [] : unchanged);
    return {
      replacements: [
        ...copied.flatMap(({ source, outputs }) => outputs.map((file) => ({ ...source, file }))),
        ...built.map((output) => this.#withProbe(output, probe)),
        ...traced.replacements,
      ],
      unprobed: unchanged.map(({ source }) => source.file),
      functions: traced.functions,
    };
  }

  async #build(changed: readonly Held[]): Promise<Variant> {
    const outputs = [...new Set(changed.flatMap((one) => one.outputs))];
    const carried = outputs.map((output) => {
      const sources = changed.filter((one) => one.outputs.includes(output)).map(({ source }) => source);
      return this.#carry(sources, output);
    });
    const refusal = carried.find((one) => one instanceof Refusal);
    if (!refusal) return carried as Replacement[];
    if (!this.#rebuilder) throw refusal;
    const texts = changed.map(({ source }) => ({ file: source.file, text: plainTextOf(source) }));
    const rebuilt = await this.#rebuilder.rebuild(texts, outputs);
    const unchanged = outputs.filter((output) => !rebuilt.some(({ file }) => file === output));
    return [...rebuilt, ...unchanged.map((file) => ({ file, text: this.#textOf(file) }))];
  }

  /** Makes the changes of the sources in one built file, through its source map. */
  #carry(sources: Variant, output: string): Replacement | Refusal {
    const edits: TextEdit[] = [];
    for (const source of sources) {
      const { file } = source;
      const build = this.#mappedBuild(output, file);
      if (typeof build === 'string') return cannotChange(output, build);
      const [before, after] = [this.#textOf(file), plainTextOf(source)].map((text) => scriptOf(file, text));
      const some = before && after && carryChanges(before, after, build);
      if (!some) return cannotChange(output, 'rewritten');
      edits.push(...some);
    }
    const text = edits
      .toSorted((a, b) => b.start - a.start)
      .reduce(
        (rest, edit) => rest.slice(0, edit.start) + edit.text + rest.slice(edit.end),
        this.#textOf(output),
      );
    return scriptOf(output, text) ? { file: output, text } : cannotChange(output, 'rewritten');
  }

  /** The build as its map relates it to one source, or why the map cannot be used. */
  #mappedBuild(output: string, file: string): MappedBuild | Cause {
    const map = this.builds.mapOf(output);
    if (!map) return 'no-map';
    const [text, builtFrom] = [this.#textOf(file), textBuiltFrom(map, file)];
    if (builtFrom === undefined ? this.#timeOf(output) < this.#timeOf(file) : builtFrom !== text)
      return 'stale';
    const key = `${output}\0${file}`;
    if (!this.#mapped.has(key))
      this.#mapped.set(key, mappedBuild({ file: output, text: this.#textOf(output) }, { file, text }, map));
    return this.#mapped.get(key) ?? 'rewritten';
  }

  /** Puts a probe at the entry of each function that these sources have in their builds. */
  #traced(held: readonly Held[]): Pick<BuiltVariant, 'replacements' | 'functions'> {
    const functions: TracedFunction[] = [];
    const probes = new Map<string, [Site, string][]>();
    for (const {
      source: { file },
      outputs,
    } of held) {
      const script = scriptOf(file, this.#textOf(file));
      for (const output of outputs) {
        const build = this.#mappedBuild(output, file);
        for (const { body, entries } of script && typeof build !== 'string'
          ? builtFunctions(script, build)
          : []) {
          const probe = FIRST_FUNCTION_PROBE + functions.length;
          functions.push({ file, output, body, probe });
          const sites = probes.get(output) ?? [];
          for (const site of entries) sites.push([site, reachCall(probe)]);
          probes.set(output, sites);
        }
      }
    }
    const replacements = [...probes].map(([file, sites]) =>
      this.#withProbe({ file, text: withProbes(this.#textOf(file), sites) }, undefined),
    );
    return { replacements, functions };
  }

  #withProbe({ file, text }: Replacement, probe: number | undefined): Replacement {
    const original = this.#textOf(file);
    const probed = probe === undefined ? undefined : probeChanges(file, original, text, probe);
    const stamp = { digest: digestOf(original), probed: false };
    return { file, text: probed?.kind === 'probed' ? probed.text : text, stamp };
  }

  #textOf(file: string): string {
    return textOf(join(this.#root, file));
  }

  #timeOf(file: string): number {
    return statSync(join(this.#root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }
}

const CAUSES = {
  'no-map': [
    'it has no source map',
    'Turn on source maps in the build, or set "prepare" in redproof.json to its command.',
  ],
  rewritten: [
    'the build has rewritten or dropped that code',
    'Set "prepare" in redproof.json to the build command.',
  ],
  stale: ['it is not what the present source gives', 'Build again.'],
  executed: [
    'the "prepare" command executes the changed file, which is not safe',
    'Turn on source maps in the build.',
  ],
  'not-copied': ['the changed file is a link, or git ignores it', 'Turn on source maps in the build.'],
  renamed: ['the changed build has files of other names', 'Give the built files names without a hash.'],
} as const;

type Cause = keyof typeof CAUSES;

/** The message holds the next step too, because a verdict keeps only the message. */
export function cannotChange(output: string, cause: Cause): Refusal {
  const [why, next] = CAUSES[cause];
  return new Refusal(
    'cannot-change-build',
    `The test file loads the build ${output}, where the change cannot be made: ${why}. ${next}`,
    next,
  );
}
