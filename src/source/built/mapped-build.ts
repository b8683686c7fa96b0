// A built script, as its source map relates it to one source file.
import type { Node } from 'oxc-parser';
import { childrenOf, isFunction, type Script } from '../nodes.ts';

export interface MappedBuild extends Script {
  /** The nodes that, by the source map, begin where this offset of the source does. Outer ones come first. */
  nodesAt(offset: number): readonly Node[];
  parentOf(node: Node): Node | undefined;
  /** It is bundled or minified, and so may have copied a constant to where it is used. */
  mayInline: boolean;
}

/** The nodes that may have come from a node of the source. A map often knows a function only by its parts. */
export function candidatesFor(source: Node, build: MappedBuild): Node[] {
  const parts = isFunction(source) ? childrenOf(source) : [];
  // The body of an arrow function may be a function too.
  const throughParts = parts
    .filter((part) => !isFunction(part))
    .flatMap((part) => build.nodesAt(part.start))
    .flatMap((built) => build.parentOf(built) ?? [])
    .filter(isFunction);
  const nodes = new Set([...build.nodesAt(source.start), ...throughParts]);
  return [...nodes].filter(({ type }) => type !== 'ParenthesizedExpression');
}
