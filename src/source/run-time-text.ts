// Gives the parts of a script's text that matter at run time: those that are neither comments nor types.
import type { Comment, Node } from 'oxc-parser';
import { countBelow } from '../model/sorted.ts';
import type { FunctionNode } from './functions.ts';
import { TYPE_KEYS, type Script } from './nodes.ts';
import { childKeys, childrenAt } from './parse.ts';

/** A range that is left out, and the mark that stands in its place. */
type Cut = [start: number, end: number, mark: string];

/** Stands between two statements, so that no semicolon or line break needs to. */
const NEXT_STATEMENT = '\u0001';
const BODY = '\0';
const REST_OF_LINE = /[ \t]*(?:\r?\n|$)/y;

export class RunTimeText {
  readonly #text: string;
  readonly #cuts: Cut[] = [];
  readonly #starts: number[];

  constructor({ text, program }: Script, comments: readonly Comment[]) {
    this.#text = text;
    this.#cutBetween(program.body, 0, text.length);
    for (const statement of program.body) this.#cutIn(statement);
    for (const comment of comments) this.#cutComment(comment);
    this.#cuts.sort(outerFirst);
    this.#starts = this.#cuts.map(([start]) => start);
  }

  /** The text of a range, without the bodies of these functions too. */
  of(start: number, end: number, functions: readonly FunctionNode[]): string {
    const cuts = this.#cuts.slice(countBelow(this.#starts, start), countBelow(this.#starts, end));
    for (const { body } of functions) cuts.push([body.start, body.end, BODY]);
    let [kept, at] = ['', start];
    for (const [from, to, mark] of cuts.toSorted(outerFirst)) {
      if (from < at) continue;
      kept += this.#text.slice(at, from) + mark;
      at = to;
    }
    return kept + this.#text.slice(at, end);
  }

  #cutIn(node: Node): void {
    if (node.type === 'BlockStatement' || node.type === 'ClassBody')
      this.#cutBetween(node.body, node.start + 1, node.end - 1);
    for (const key of childKeys(node)) {
      for (const child of childrenAt(node, key)) {
        if (child && TYPE_KEYS.has(key)) this.#cuts.push([child.start, child.end, '']);
        else if (child) this.#cutIn(child);
      }
    }
  }

  /** Whatever lies between the statements that do something is layout, comments or types. */
  #cutBetween(statements: readonly Node[], start: number, end: number): void {
    let at = start;
    for (const statement of statements.filter((one) => !declaresOnlyTypes(one))) {
      if (at > start || statement.start > at)
        this.#cuts.push([at, statement.start, at > start ? NEXT_STATEMENT : '']);
      at = statement.end;
    }
    if (at < end) this.#cuts.push([at, end, '']);
  }

  /** A comment with code behind it on its line stays, since it may annotate that code for a compiler. */
  #cutComment({ start, end }: Comment): void {
    REST_OF_LINE.lastIndex = end;
    if (!REST_OF_LINE.test(this.#text)) return;
    let from = start;
    while (from > 0 && /\s/.test(this.#text.charAt(from - 1))) from--;
    this.#cuts.push([from, end, '']);
  }
}

/** Whether every compiler drops this statement whole. */
export function declaresOnlyTypes(node: Node): boolean {
  if (node.type === 'TSInterfaceDeclaration' || node.type === 'TSTypeAliasDeclaration') return true;
  if (node.type === 'ImportDeclaration') return node.importKind === 'type';
  if (node.type !== 'ExportNamedDeclaration') return false;
  return node.declaration ? declaresOnlyTypes(node.declaration) : node.exportKind === 'type';
}

/** An empty cut comes before the one that begins at its place, so that its mark is kept. */
function outerFirst([startA, endA]: Cut, [startB, endB]: Cut): number {
  return startA - startB || Number(endA > startA) - Number(endB > startB) || endB - endA;
}
