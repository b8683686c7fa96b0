import type { Context } from '../experiment/context.ts';
import { shareWork } from '../experiment/crew.ts';
import type { Target } from '../experiment/engine.ts';
import { Experimenter, type Question } from '../experiment/experimenter.ts';
import type { Verdict } from '../experiment/judge.ts';
import { prepareMutation } from '../experiment/mutation.ts';
import type { RunFacts } from '../model/facts.ts';
import { failureOf } from '../model/failure.ts';
import { sameTest } from '../model/identity.ts';
import type { Finding, Readable } from './evidence.ts';
import { namedTest } from './named-test.ts';

export interface Proof {
  /** Absent for a missing anchor whose test exists. */
  finding?: Finding;
  /** The runs that it rests on beside the baseline. */
  runs: RunFacts[];
}

export interface FileProof {
  target: Target;
  entries: readonly Readable[];
  onBaseline(baseline: RunFacts): void;
  settle(entry: Readable, baseline: RunFacts, proof: Proof): void;
}

/** Proves the definitions that name tests of one file. */
export function proveFile(proof: FileProof, context: Context): Promise<void> {
  const { target, entries } = proof;
  const { slots, isolate, timeoutMs, settings } = context;
  const queue = [...entries];
  let baseline: Promise<RunFacts> | undefined;

  return shareWork(slots, target.workspace, entries.length, async () => {
    const experimenter = new Experimenter(target, {
      assertionErrors: settings.assertionErrors,
      isolate,
      timeoutMs,
    });
    try {
      baseline ??= experimenter.baseline().then((run) => (proof.onBaseline(run), run));
      const unmutated = await baseline;
      const questions = questionsIn(queue, unmutated, (entry, finding) =>
        proof.settle(entry, unmutated, { finding, runs: [] }),
      );
      for await (const { question, verdict, runs } of experimenter.answer(questions, unmutated))
        proof.settle(question.entry, unmutated, { finding: findingOf(verdict, unmutated), runs });
    } finally {
      experimenter.close();
    }
  });
}

/** Takes definitions from a queue that others share, and settles those that need no experiment. */
function* questionsIn(
  queue: Readable[],
  baseline: RunFacts,
  settle: (entry: Readable, finding?: Finding) => void,
): Generator<Question & { entry: Readable }> {
  for (let entry = queue.shift(); entry; entry = queue.shift()) {
    const prepared = prepare(entry, baseline);
    if (prepared && 'mutation' in prepared) yield { ...prepared, entry };
    else settle(entry, prepared);
  }
}

function prepare(entry: Readable, baseline: RunFacts): Question | Finding | undefined {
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

function findingOf({ state, reason, error }: Verdict, { ending }: RunFacts): Finding {
  const eligible = reason !== 'red-before' && reason !== 'skipped-before';
  const detail = !eligible && ending.kind === 'crashed' ? ending.detail : undefined;
  return { state, reason, detail, failure: error && failureOf(error), eligible };
}
