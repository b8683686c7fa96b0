import type { Variant } from '../model/variant.ts';
import { probeChanges } from '../source/probe.ts';
import type { Experiment } from './judge.ts';

/** A mutation ready to be run. */
export interface Mutation {
  /** Exactly as it would be on disk. */
  variant: Variant;
  probed: Variant;
  changes: Experiment['changes'];
}

export interface Unparsable {
  file: string;
  line: number;
  message: string;
}

/** `original` holds the same files as `variant`, as they are on disk. */
export function prepareMutation(original: Variant, variant: Variant): Mutation | { unparsable: Unparsable } {
  const probed = [];
  const changes = [];
  for (const [probe, { file, text }] of variant.entries()) {
    const result = probeChanges(file, original.find((other) => other.file === file)?.text ?? '', text, probe);
    if (result.kind === 'syntax-error') {
      return {
        unparsable: { file, line: text.slice(0, result.offset).split('\n').length, message: result.message },
      };
    }
    probed.push({ file, text: result.kind === 'probed' ? result.text : text });
    changes.push({ file, probe: result.kind === 'probed' ? probe : undefined });
  }
  return { variant, probed, changes };
}
