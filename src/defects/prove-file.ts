import type { Definition, Entry } from '../definitions/definition.ts';
import type { Context } from '../experiment/context.ts';
import type { Target } from '../experiment/engine.ts';
import { Experimenter } from '../experiment/experimenter.ts';
import { prepareMutation } from '../experiment/mutation.ts';
import type { RunFacts } from '../model/facts.ts';
import { sameTest } from '../model/identity.ts';
import { namedTest } from './named-test.ts';
import type { Finding } from './tally.ts';

export type Readable = Entry & { definition: Definition };

export interface FileProof {
  target: Target;
  entries: readonly Readable[];
  /** Called as each is settled. A missing anchor whose test exists gets no finding. */
  settle(entry: Readable, finding: Finding | undefined): void;
}

/** Proves the definitions that name tests of one file, and gives the file's unmutated run. */
export async function proveFile(proof: FileProof, context: Context): Promise<RunFacts> {
  const { target, entries } = proof;
  const { slots, isolate, timeoutMs, settings } = context;
  const queue = [...entries];
  let baseline: Promise<RunFacts> | undefined;

  const work = async (): Promise<RunFacts> => {
    const experimenter = new Experimenter(target, {
      assertionErrors: settings.assertionErrors,
      isolate,
      timeoutMs,
    });
    try {
      const unmutated = await (baseline ??= experimenter.baseline());
      for (let entry = queue.shift(); entry; entry = queue.shift()) {
        proof.settle(entry, await proveEntry(entry, experimenter, unmutated));
      }
      return unmutated;
    } finally {
      experimenter.close();
    }
  };

  const first = slots.take(target.workspace, work);
  // Further workers queue behind every other file's first, so they start only on a core that would be idle.
  const further = Array.from({ length: Math.min(slots.jobs, entries.length) - 1 }, async () => {
    await new Promise((resolve) => setImmediate(resolve));
    await slots.take(target.workspace, work);
  });
  const [unmutated] = await Promise.all([first, ...further]);
  return unmutated;
}

async function proveEntry(
  entry: Readable,
  experimenter: Experimenter,
  baseline: RunFacts,
): Promise<Finding | undefined> {
  const test = namedTest(entry.definition, baseline);
  if ('state' in test) return test;
  if (entry.state !== 'not-proven') return undefined;
  const mutation = prepareMutation(entry.original, entry.variant, baseline);
  if ('unparsable' in mutation) {
    const { file, line, message } = mutation.unparsable;
    const eligible = baseline.tests.some((other) => sameTest(other, test) && other.state === 'passed');
    return {
      state: 'invalid-experiment',
      reason: 'unparsable',
      detail: `${file}:${line}: ${message}`,
      eligible,
    };
  }
  const verdict = await experimenter.test(test, mutation, baseline);
  const eligible = verdict.reason !== 'red-before' && verdict.reason !== 'skipped-before';
  const { ending } = baseline;
  return { ...verdict, detail: !eligible && ending.kind === 'crashed' ? ending.detail : undefined, eligible };
}
