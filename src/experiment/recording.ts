// Wraps a session so that each run's record of its inputs is complete.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunFacts } from '../model/facts.ts';
import type { InputRecord, Observation } from '../model/inputs.ts';
import type { Replacement, Variant } from '../model/variant.ts';
import { digestOf } from '../project/digests.ts';
import type { RunRequest, Session, Worker } from '../runners/contract.ts';

/**
 * Completes each run's record with what only the engine knows.
 *
 * Recording must not change what a test does. A run that read the text of a function with a probe
 * is therefore thrown away, and repeated with that module as it is on disk.
 */
export function recording(
  session: Session,
  root: string,
  times: Pick<InputRecord, 'since' | 'namesSince'>,
): Session {
  const byTestFile = new Map<string, Replacement[]>();
  const worker = (): Worker => {
    let inner = session.worker();
    const run = async (request: RunRequest): Promise<RunFacts> => {
      const began = { ...times };
      const known = byTestFile.get(request.file.file) ?? [];
      const variant = [
        ...request.variant.map((given) =>
          known.some(({ file }) => file === given.file) ? withoutProbes(given) : given,
        ),
        ...known.filter(({ file }) => !request.variant.some((given) => given.file === file)),
      ];
      const facts = stamped(await inner.run({ ...request, variant }), variant, known);
      const read = modulesRead(facts.inputs.observations).filter(
        (path) => !known.some(({ file }) => file === path),
      );
      if (read.length === 0) return { ...facts, inputs: { ...facts.inputs, ...began } };
      byTestFile.set(request.file.file, [...known, ...read.map((file) => asOnDisk(root, file))]);
      inner.close();
      inner = session.worker();
      return run(request);
    };
    return { run, close: () => inner.close() };
  };
  const refresh = (): Promise<boolean> => {
    byTestFile.clear();
    return session.refresh();
  };
  return { ...session, inputs: { ...session.inputs, ...times }, worker, refresh };
}

function modulesRead(observations: readonly Observation[]): string[] {
  const digests = new Set(observations.flatMap((seen) => (seen.kind === 'source-read' ? [seen.digest] : [])));
  return observations.flatMap((seen) =>
    seen.kind === 'module' && seen.stamp?.probed && digests.has(seen.stamp.digest) ? [seen.path] : [],
  );
}

function withoutProbes({ file, text, stamp, unprobed, uninstrumented }: Replacement): Replacement {
  return { file, text: unprobed ?? text, uninstrumented, stamp: stamp && { ...stamp, probed: false } };
}

function asOnDisk(root: string, file: string): Replacement {
  const bytes = readFileSync(join(root, file));
  return { file, text: bytes.toString(), stamp: { digest: digestOf(bytes), probed: false } };
}

/**
 * Adds what a runner's adapter cannot know: which text each replacement came from, and why it has no
 * probes.
 */
function stamped(facts: RunFacts, variant: Variant, unprobed: Variant): RunFacts {
  if (variant.length === 0) return facts;
  const observations = facts.inputs.observations.map((seen) =>
    seen.kind === 'module' && !seen.stamp
      ? { ...seen, stamp: variant.find(({ file }) => file === seen.path)?.stamp }
      : seen,
  );
  for (const { stamp } of unprobed)
    if (stamp) observations.push({ kind: 'source-read', digest: stamp.digest });
  return { ...facts, inputs: { ...facts.inputs, observations } };
}
