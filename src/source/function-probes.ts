// Adds a probe to each function of a module, to record which functions a test runs.
import { FUNCTION_PROBE_PREFIX, PROBE_GLOBAL } from '../model/variant.ts';
import { flattened, functionTree, type FunctionNode } from './functions.ts';
import { hasDecorator, scriptOf } from './nodes.ts';
import { functionEntry, withWraps, wrapOf, type Site, type Wrap } from './sites.ts';

/** Text that rules out probes: a macro can do anything, and a source map would no longer fit. */
const CANNOT_PROBE = /[./]macro['"]|# sourceMappingURL=/;

/**
 * Returns the text with a probe at the entry of each function, reporting under `digest`. Returns
 * undefined if the module can only be tracked as a whole. For a mutated text, `original` is the
 * text that has that digest.
 */
export function probeFunctions(
  file: string,
  text: string,
  digest: string,
  original = text,
): string | undefined {
  const probes = functionProbes(file, text, digest, original);
  return probes && withWraps(text, probes.wraps) + probes.footer;
}

/** Returns the function probes as separate insertions, for a text that gets other probes too. */
export function functionProbes(
  file: string,
  text: string,
  digest: string,
  original = text,
): { wraps: Wrap[]; footer: string } | undefined {
  const functions = CANNOT_PROBE.test(text) ? undefined : functionsOf(file, text);
  if (!functions || (original !== text && keysOf(functions) !== keysOf(functionsOf(file, original))))
    return undefined;
  if (functions.length === 0) return { wraps: [], footer: '' };

  const probe = FUNCTION_PROBE_PREFIX + digest;
  // The probe is a function declaration, which is hoisted, so it exists even when a circular import
  // calls a function early.
  const hits = `${probe}.hits??=globalThis.${PROBE_GLOBAL}?.functions("${digest}")??[]`;
  return {
    wraps: functions.map(({ node }, index) =>
      wrapOf(functionEntry(node, text) as Site, `${probe}(${index})`),
    ),
    footer: `\nfunction ${probe}(index){(${hits})[index]=1}\n`,
  };
}

function functionsOf(file: string, text: string): FunctionNode[] | undefined {
  const script = scriptOf(file, text);
  // A decorator can have types emitted as values, which a probe on a function would miss.
  return script && !hasDecorator(script) ? flattened(functionTree(script.program)) : undefined;
}

function keysOf(functions: FunctionNode[] | undefined): string | undefined {
  return functions?.map(({ key }) => key).join();
}
