// Proves the definitions that name tests of one file, on as many cores as are free.
import type { Context } from '../experiment/context.ts';
import type { Target } from '../experiment/engine.ts';
import { prepareMutation } from '../experiment/mutation.ts';
import { RunLoop } from '../experiment/run-loop.ts';
import type { TestedFile } from '../experiment/tested-file.ts';
import { judgeDefect, type DefectQuestion, type DefectVerdict } from '../judge/defect.ts';
import { BASELINE } from '../model/experiment.ts';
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

export interface FileProof {
  target: Target;
  entries: readonly ReadableDefinition[];
  isTestCode: (file: string) => boolean;
  onBaseline(baseline: RunFacts): void;
  /** Gets a `Refusal` if one of the definition's runs could not be made. */
  settle(entry: ReadableDefinition, baseline: RunFacts, proof: Proof | Refusal): void;
}

export function proveFile(proof: FileProof, context: Context): Promise<void> {
  const { target, entries, isTestCode } = proof;
  const { assertionErrors } = context.settings;
  const file: TestedFile = { target };
  const queue = [...entries];
  let firstRun: Promise<RunFacts> | undefined;

  return context.slots.share(target.workspace, entries.length, async () => {
    const loop = new RunLoop(context);
    try {
      firstRun ??= loop.run(file, BASELINE).then(({ facts }) => {
        file.baseline = facts;
        proof.onBaseline(facts);
        return facts;
      });
      const baseline = await firstRun;
      const prove = async (entry: ReadableDefinition): Promise<void> => {
        const prepared = prepare(entry, baseline);
        if (!prepared || !('mutation' in prepared))
          return proof.settle(entry, baseline, { finding: prepared, runs: [] });
        const rules = {
          assertionErrors,
          isTestCode,
          underTest: prepared.mutation.changes.map((one) => one.file),
        };
        const question = { ...prepared, rules, baseline, startsFresh: context.isolate };
        await loop.start(
          file,
          (runs) => judgeDefect(question, runs),
          (result) => {
            if (result instanceof Refusal) return proof.settle(entry, baseline, result);
            const runs = result.runs.map(({ facts }) => facts);
            proof.settle(entry, baseline, { finding: findingOf(result.verdict, baseline), runs });
          },
        );
      };
      for (let entry = queue.shift(); entry; entry = queue.shift()) await prove(entry);
      await loop.finish();
    } finally {
      loop.close();
    }
  });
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
