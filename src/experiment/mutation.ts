// Prepares the in-memory texts with which a run loads edited files.
import type { RunFacts } from '../model/facts.ts';
import type { Replacement, Variant } from '../model/variant.ts';
import { digestOf } from '../project/digests.ts';
import { probeFunctions } from '../source/function-probes.ts';
import { probeChanges } from '../source/probe.ts';
import type { Mutation } from '../judge/defect.ts';

export interface Unparsable {
  file: string;
  line: number;
  message: string;
}

/** `original` holds the same files as `variant`, as they are on disk. */
export function prepareMutation(
  original: Variant,
  variant: Variant,
  baseline: RunFacts,
): Mutation | { unparsable: Unparsable } {
  const exact: Replacement[] = [];
  const probed: Replacement[] = [];
  const changes = [];
  for (const [probe, { file, text }] of variant.entries()) {
    const before = original.find((other) => other.file === file)?.text ?? '';
    const result = probeChanges(file, before, text, probe);
    if (result.kind === 'syntax-error') {
      const line = text.slice(0, result.offset).split('\n').length;
      return { unparsable: { file, line, message: result.message } };
    }
    const unprobed = result.kind === 'probed' ? result.text : text;
    const digest = digestOf(before);
    const recording = hadProbes(baseline, file) ? probeFunctions(file, unprobed, digest, before) : undefined;
    const stamp = { digest, probed: recording !== undefined };
    // The exact text runs the same functions as the probed one, and need not report them again.
    exact.push({ file, text, stamp });
    probed.push({ file, text: recording ?? unprobed, unprobed, uninstrumented: text, stamp, probe });
    changes.push({ file, probe: result.kind === 'probed' ? probe : undefined });
  }
  return { variant: exact, probed, changes };
}

/** Only the runner knows whether its transforms allow function probes in a file. */
function hadProbes({ inputs }: RunFacts, file: string): boolean {
  return inputs.observations.some(
    (seen) => seen.kind === 'module' && seen.path === file && seen.stamp?.probed,
  );
}
