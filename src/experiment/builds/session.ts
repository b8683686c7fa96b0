// Wraps a session so that a variant also changes the built files that a test file loads in place of its sources.
import { join } from 'node:path';
import { usedUnmutated } from '../../judge/unmutated.ts';
import type { RunFacts } from '../../model/facts.ts';
import type { Variant } from '../../model/variant.ts';
import { digestOf } from '../../project/digests.ts';
import { textOf } from '../../project/files.ts';
import type { RunRequest, Session, Worker } from '../../runners/contract.ts';
import type { Builds } from './builds.ts';
import { BuiltVariants, type BuiltVariant, type Rebuilder } from './built-variant.ts';

/** In the facts of an experiment, a source counts as loaded where its build was, and as applied where that was changed. */
export function throughBuilds(session: Session, root: string, openRebuilder?: () => Rebuilder): Session {
  let rebuilder = openRebuilder?.();
  let variants = new BuiltVariants(root, rebuilder);
  /** By test file: the built files that it was seen to load. */
  const outputsOf = new Map<string, string[]>();

  const worker = (): Worker => {
    let inner = session.worker();
    const run = async (request: RunRequest): Promise<RunFacts> => {
      if (!request.guard) return inner.run(request);
      const { file, variant } = request;
      const { builds } = variants;
      const own = outputsOf.get(file.file) ?? [];
      // A baseline changes nothing, and a build that another test file loaded is likely to be loaded again.
      const known = request.guard === 'baseline' ? [...new Set([...outputsOf.values()].flat())] : own;
      const built = known.length > 0 ? await variants.of(variant, known) : undefined;
      const facts = await inner.run(built ? { ...request, variant: together(variant, built) } : request);
      const loaded = [...facts.inputs.modules, ...facts.inputs.elsewhere].filter((one) =>
        builds.isOutput(one),
      );
      const fresh = loaded.filter((output) => !known.includes(output));
      if (loaded.length > 0) outputsOf.set(file.file, [...new Set([...own, ...loaded])]);
      if (!fresh.some((output) => variant.some((source) => builds.holds(output, source.file))))
        return built ? withSources(facts, { root, builds, variant, built, loaded }) : facts;
      inner.close();
      inner = session.worker();
      return run(request);
    };
    return { run, close: () => inner.close() };
  };

  return {
    ...session,
    worker,
    async refresh() {
      await rebuilder?.close();
      rebuilder = openRebuilder?.();
      variants = new BuiltVariants(root, rebuilder);
      outputsOf.clear();
      return session.refresh();
    },
    async close() {
      await Promise.all([session.close(), rebuilder?.close()]);
    },
  };
}

/** A built file may be among the files to mutate. What its source makes of it comes first. */
function together(variant: Variant, { replacements }: BuiltVariant): Variant {
  return [...variant.filter((one) => !replacements.some(({ file }) => file === one.file)), ...replacements];
}

interface BuiltRun {
  root: string;
  builds: Builds;
  variant: Variant;
  built: BuiltVariant;
  /** The built files that the run loaded. */
  loaded: string[];
}

function withSources(facts: RunFacts, { root, builds, variant, built, loaded }: BuiltRun): RunFacts {
  const { inputs } = facts;
  const [applied, modules, elsewhere] = [
    new Set(facts.applied),
    new Set(inputs.modules),
    new Set(inputs.elsewhere),
  ];
  const observations = [...inputs.observations];
  const idleInBuilds: RunFacts['idleInBuilds'] = {};
  for (const { file, stamp } of variant) {
    const outputs = loaded.filter((output) => builds.holds(output, file));
    if (outputs.length === 0) continue;
    const isUnprobed = built.unprobed.includes(file);
    const isTraced = outputs.every((output) => applied.has(output) && !usedUnmutated(output, inputs));
    if (isUnprobed && isTraced && !modules.has(file))
      idleInBuilds[file] = idleBodies(facts, built, file, outputs);
    modules.add(file);
    if (!isUnprobed && outputs.some((output) => applied.has(output))) applied.add(file);
    else applied.delete(file);
    if (!isUnprobed && outputs.some((output) => usedUnmutated(output, inputs))) elsewhere.add(file);
    const digest = stamp?.digest ?? digestOf(textOf(join(root, file)));
    observations.push({ kind: 'module', path: file, stamp: { digest, probed: false } });
  }
  return {
    ...facts,
    applied: [...applied],
    idleInBuilds,
    inputs: { ...inputs, observations, modules: [...modules], elsewhere: [...elsewhere] },
  };
}

/** The bodies of a source's functions that have a probe in each of these builds, and never ran. */
function idleBodies(
  facts: RunFacts,
  built: BuiltVariant,
  source: string,
  outputs: string[],
): [number, number][] {
  if (facts.ending.kind !== 'finished' || facts.errors.length > 0) return [];
  const reached = new Set(
    [facts.reachedOutsideTests ?? [], ...facts.tests.map((test) => test.reached)].flat(),
  );
  const idle = built.functions.filter(({ file, probe }) => file === source && !reached.has(probe));
  const isIdleIn = (output: string, [start]: [number, number]): boolean =>
    idle.some((one) => one.output === output && one.body[0] === start);
  return idle.map(({ body }) => body).filter((body) => outputs.every((output) => isIdleIn(output, body)));
}
