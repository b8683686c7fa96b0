// Finds the places where a probe can go, and inserts text there without moving any line.
import MagicString from 'magic-string';
import type { Node } from 'oxc-parser';
import { isFunction } from './nodes.ts';
import { childrenAt } from './parse.ts';

/** A place for a probe: before `start`, around a lone statement, or around an expression. */
export interface Site {
  form: 'before' | 'statement' | 'expression';
  start: number;
  end: number;
}

/** Text to put before and after a range. With an empty range, it is only put there. */
export interface Wrap {
  start: number;
  end: number;
  before: string;
  after: string;
}

/** Puts each call at its site. No line moves. */
export function withProbes(text: string, probes: readonly (readonly [site: Site, call: string])[]): string {
  return withWraps(
    text,
    probes.map(([site, call]) => wrapOf(site, call)),
  );
}

export function wrapOf({ form, start, end }: Site, call: string): Wrap {
  if (form === 'before') return { start, end: start, before: `;${call};`, after: '' };
  return form === 'statement'
    ? { start, end, before: `{${call};`, after: '}' }
    : { start, end, before: `(${call},`, after: ')' };
}

/**
 * Applies the wraps, whose ranges must nest. Of two wraps around the same range, the earlier is the
 * outer.
 */
export function withWraps(text: string, wraps: readonly Wrap[]): string {
  const edited = new MagicString(text);
  // Outer ones first, so that of two which end together the inner one closes first.
  for (const { start, end, before, after } of wraps.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (start === end) edited.appendLeft(start, before);
    else edited.appendRight(start, before).prependLeft(end, after);
  }
  return edited.toString();
}

export function functionEntry(node: Node, text: string): Site | undefined {
  const [body] = isFunction(node) ? childrenAt(node, 'body') : [];
  if (!body) return undefined;
  return body.type === 'BlockStatement'
    ? entryOf(body, text)
    : { form: 'expression', start: body.start, end: body.end };
}

export function entryOf(block: Node, text: string): Site {
  return siteInList(childrenAt(block, 'body') as Node[], 0, block, text);
}

/** Before the statement at `index`, or at the end of the list, and never before a directive. */
export function siteInList(statements: Node[], index: number, owner: Node, text: string): Site {
  const next = statements
    .slice(index)
    .find((statement) => !('directive' in statement && statement.directive));
  let at = next ? startOf(next) : statements.at(-1)?.end;
  if (at === undefined && owner.type === 'Program') at = /^\uFEFF?(?:#!.*\r?\n)?/.exec(text)?.[0].length;
  at ??= owner.type === 'SwitchCase' ? owner.end : owner.end - 1;
  return { form: 'before', start: at, end: at };
}

/** Decorators may stand before `export`, outside the statement's own range. */
export function startOf(node: Node): number {
  const [declaration] = 'declaration' in node ? childrenAt(node, 'declaration') : [node];
  const [decorator] = declaration && 'decorators' in declaration ? childrenAt(declaration, 'decorators') : [];
  return Math.min(node.start, decorator?.start ?? node.start);
}
