// Proves the definitions that name tests of one file.
import type { Context } from '../experiment/context.ts';
import type { Target } from '../experiment/engine.ts';
import { prepareMutation } from '../experiment/mutation.ts';
import type { RunLoop } from '../experiment/run-loop.ts';
import type { TestedFile } from '../experiment/tested-file.ts';
import { judgeDefect, type DefectQuestion, type DefectVerdict } from '../judge/defect.ts';
import type { RunFacts } from '../model/facts.ts';
import { failureOf } from '../model/failure.ts';
import { refusedInWords } from '../model/guard.ts';
import { sameTest } from '../model/identity.ts';
import { Refusal } from '../model/refusal.ts';
import type { DefectFinding, ReadableDefinition } from './evidence.ts';
import { namedTest } from './named-test.ts';

export interface Proof {
  /** Absent for a missing anchor whose test exists. */
  finding?: DefectFinding;
  /** The runs that the finding rests on, besides the baseline. */
  runs: RunFacts[];
}

export interface FileProofParts {
  context: Context;
  target: Target;
  entries: readonly ReadableDefinition[];
  isTestCode: (file: string) => boolean;
  /** Gets a `Refusal` if one of the definition's runs could not be made. */
  settle(entry: ReadableDefinition, baseline: RunFacts, proof: Proof | Refusal): void;
}

export class FileProof {
  readonly #parts: FileProofParts;
  readonly #file: TestedFile;
  readonly #queue: ReadableDefinition[];
  #baseline: RunFacts | undefined;

  constructor(parts: FileProofParts) {
    this.#parts = parts;
    this.#file = { target: parts.target };
    this.#queue = [...parts.entries];
  }

  async runBaseline(loop: RunLoop): Promise<RunFacts> {
    const { context, target } = this.#parts;
    const baseline = await context.slots.take(target.workspace, () => loop.baseline(this.#file));
    this.#baseline = this.#file.baseline = baseline;
    return baseline;
  }

  /** Proves definitions until none is left. Several loops may do so at once. Does nothing without a baseline. */
  async prove(loop: RunLoop): Promise<void> {
    const { context, target } = this.#parts;
    const baseline = this.#baseline;
    if (!baseline || this.#queue.length === 0) return;
    await context.slots.take(target.workspace, async () => {
      for (let entry = this.#queue.shift(); entry; entry = this.#queue.shift())
        await this.#start(entry, baseline, loop);
      await loop.finish();
    });
  }

  async #start(entry: ReadableDefinition, baseline: RunFacts, loop: RunLoop): Promise<void> {
    const { context, isTestCode } = this.#parts;
    const settle = (proof: Proof | Refusal): void => this.#parts.settle(entry, baseline, proof);
    const prepared = prepare(entry, baseline);
    if (!prepared || !('mutation' in prepared)) return settle({ finding: prepared, runs: [] });
    const underTest = prepared.mutation.changes.map(({ file }) => file);
    const rules = { assertionErrors: context.settings.assertionErrors, isTestCode, underTest };
    const question = { ...prepared, rules, baseline, startsFresh: context.isolate };
    await loop.start(
      this.#file,
      (runs) => judgeDefect(question, runs),
      (result) =>
        settle(
          result instanceof Refusal
            ? result
            : { finding: findingOf(result.verdict, baseline), runs: result.runs.map(({ facts }) => facts) },
        ),
    );
  }
}

/** The test and mutation to try, or the finding for a definition that needs no experiment. */
function prepare(
  entry: ReadableDefinition,
  baseline: RunFacts,
): Pick<DefectQuestion, 'test' | 'mutation'> | DefectFinding | undefined {
  const test = namedTest(entry.definition, baseline);
  if ('state' in test) return test;
  if (entry.state !== 'not-proven') return undefined;
  const mutation = prepareMutation(entry.original, entry.variant, baseline);
  if (!('unparsable' in mutation)) return { test, mutation };
  const { file, line, message } = mutation.unparsable;
  const eligible = baseline.tests.some((other) => sameTest(other, test) && other.state === 'passed');
  return {
    state: 'invalid-experiment',
    reason: 'unparsable',
    detail: `${file}:${line}: ${message}`,
    eligible,
  };
}

function findingOf({ state, reason, error, refused }: DefectVerdict, { ending }: RunFacts): DefectFinding {
  const eligible = reason !== 'red-before' && reason !== 'skipped-before';
  const crash = !eligible && ending.kind === 'crashed' ? ending.detail : undefined;
  const detail = refused ? refusedInWords(refused) : crash;
  return { state, reason, detail, failure: error && failureOf(error), eligible };
}
