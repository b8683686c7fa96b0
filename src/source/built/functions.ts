// Pairs the functions of a source file with the functions that they became in its build.
import type { Node } from 'oxc-parser';
import { isFunction, walk, type Script } from '../nodes.ts';
import { childrenAt } from '../parse.ts';
import { functionEntry, type Site } from '../sites.ts';
import { candidatesFor, type MappedBuild } from './mapped-build.ts';
import { counterpartsOf } from './matching.ts';

export interface BuiltFunction {
  /** The range of its body in the source. */
  body: [start: number, end: number];
  /** Where each copy of it in the build begins to run. */
  entries: Site[];
}

/** Leaves out each function that the build has dropped or rewritten. */
export function builtFunctions(source: Script, build: MappedBuild): BuiltFunction[] {
  const found: BuiltFunction[] = [];
  walk(source.program, (node, parent) => {
    const [body] = isFunction(node) ? childrenAt(node, 'body') : [];
    if (!body) return;
    const copiesThrough = (known: Node): Node[] =>
      candidatesFor(known, build).flatMap((built) => counterpartsOf(known, built, [])?.get(node) ?? []);
    // A map may know a method only by its name.
    const copies = new Set([
      ...copiesThrough(node),
      ...(parent?.type === 'MethodDefinition' ? copiesThrough(parent) : []),
    ]);
    const entries = [...copies].flatMap((copy) => functionEntry(copy, build.text) ?? []);
    if (entries.length > 0) found.push({ body: [body.start, body.end], entries });
  });
  return found;
}
