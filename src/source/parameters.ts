// Finds the functions whose parameters a change altered.
import type { Node } from 'oxc-parser';
import { Lines } from '../project/lines.ts';
import { shapeOf } from './erased.ts';
import { childrenOf, isFunction, nameOf, pathOf, type Script } from './nodes.ts';

export interface Signature {
  /** The names of the function and of those around it. A callback goes by the name of its place. */
  path: string;
  /** Equal for two functions whose parameters differ only in types. */
  parameters: string;
  start: { line: number; column: number };
  end: { line: number; column: number };
}

/** Every function of a script, outer ones first. */
export function signaturesOf({ text, program }: Script): Signature[] {
  const lines = new Lines(text);
  const visit = (node: Node, outer: string[]): Signature[] => {
    const name = labelOf(node);
    const path = name === undefined ? outer : [...outer, name];
    if (!isFunction(node)) return childrenOf(node).flatMap((child) => visit(child, path));
    const own = {
      path: path.join('.'),
      parameters: shapeOf(node.params),
      start: lines.at(node.start),
      end: lines.at(node.end),
    };
    return [own, ...childrenOf(node).flatMap((child) => visit(child, [...path, '']))];
  };
  return visit(program, []);
}

/**
 * Finds the function at or around a place in the old text whose parameters the change altered. A
 * function that the change removed does not count.
 */
export function alteredAt(
  before: readonly Signature[],
  after: readonly Signature[],
  place: { line: number; column: number },
): Signature | undefined {
  const order = (a: typeof place, b: typeof place): number => a.line - b.line || a.column - b.column;
  return before.find(({ path, parameters, start, end }) => {
    if (order(start, place) > 0 || order(place, end) > 0) return false;
    const namesakes = after.filter((signature) => signature.path === path);
    const same = (signature: Signature): boolean =>
      signature.path === path && signature.parameters === parameters;
    return namesakes.length > 0 && !namesakes.some(same);
  });
}

function labelOf(node: Node): string | undefined {
  switch (node.type) {
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
    case 'VariableDeclarator':
      return node.id?.type === 'Identifier' ? node.id.name : undefined;
    case 'MethodDefinition':
    case 'PropertyDefinition':
    case 'Property':
      return `${'kind' in node && node.kind === 'set' ? 'set ' : ''}${nameOf(node.key, node.computed) ?? '[]'}`;
    case 'AssignmentExpression':
      return pathOf(node.left).at(-1);
    default:
      return undefined;
  }
}
