import type { Context } from '../experiment/context.ts';
import { shareWork } from '../experiment/crew.ts';
import type { Target } from '../experiment/engine.ts';
import { Experimenter } from '../experiment/experimenter.ts';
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
      for (let entry = queue.shift(); entry; entry = queue.shift()) {
        proof.settle(entry, unmutated, await proveEntry(entry, experimenter, unmutated));
      }
    } finally {
      experimenter.close();
    }
  });
}

async function proveEntry(entry: Readable, experimenter: Experimenter, baseline: RunFacts): Promise<Proof> {
  const test = namedTest(entry.definition, baseline);
  if ('state' in test) return { finding: test, runs: [] };
  if (entry.state !== 'not-proven') return { runs: [] };

  const mutation = prepareMutation(entry.original, entry.variant, baseline);
  if ('unparsable' in mutation) {
    const { file, line, message } = mutation.unparsable;
    const eligible = baseline.tests.some((other) => sameTest(other, test) && other.state === 'passed');
    const detail = `${file}:${line}: ${message}`;
    return { finding: { state: 'invalid-experiment', reason: 'unparsable', detail, eligible }, runs: [] };
  }
  const { state, reason, error, runs } = await experimenter.test(test, mutation, baseline);
  const eligible = reason !== 'red-before' && reason !== 'skipped-before';
  const { ending } = baseline;
  const detail = !eligible && ending.kind === 'crashed' ? ending.detail : undefined;
  return { finding: { state, reason, detail, failure: error && failureOf(error), eligible }, runs };
}
