// Makes a change of a source file in its build, where the build still has the changed code as it was written.
import type { Node } from 'oxc-parser';
import { childrenOf, isFunction, isPropertyName, TYPE_KEYS, unwrapped, walk, type Script } from '../nodes.ts';
import { changesBetween, isExpression, textOf, type NodeChange } from './changes.ts';
import { candidatesFor, type MappedBuild } from './mapped-build.ts';
import { constantOf, counterpartsOf, isImportedAs, type Counterparts } from './matching.ts';

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** Nodes that need no brackets as a part of another expression. */
const SELF_CONTAINED = /^(?:Identifier|(?:Member|Call|This|Parenthesized)Expression)$/;

/** The edits of the build that stand for all that differs between two versions of a source. Undefined if any is in doubt. */
export function carryChanges(before: Script, after: Script, build: MappedBuild): TextEdit[] | undefined {
  const edits = changesBetween(before, after)?.map((change) =>
    new Carrier(before, after, build, change).edits(),
  );
  return edits?.every((some) => some !== undefined) ? edits.flat() : undefined;
}

class Carrier {
  readonly #before: Script;
  readonly #after: Script;
  readonly #build: MappedBuild;
  readonly #change: NodeChange;

  constructor(before: Script, after: Script, build: MappedBuild, change: NodeChange) {
    this.#before = before;
    this.#after = after;
    this.#build = build;
    this.#change = change;
  }

  /** One edit for each copy of the changed node. */
  edits(): TextEdit[] | undefined {
    if (this.#mayBeInlined() || this.#wasMerged()) return undefined;
    const { path, after } = this.#change;
    const [node] = path;
    const edits = new Map<Node, TextEdit>();
    for (const pairs of this.#copies()) {
      const [target, code] = [pairs.get(node), after ? this.#render(after, pairs) : 'void 0'];
      if (!target || code === undefined) return undefined;
      edits.set(target, { start: target.start, end: target.end, text: this.#fitted(code, target) });
    }
    return edits.size > 0 ? [...edits.values()] : undefined;
  }

  /** The matches of the changed node, or else of the nearest node around it that the map knows. */
  #copies(): Counterparts[] {
    const { path, after } = this.#change;
    const [node, parent, member] = path;
    // What a function's body was does not matter once it is empty, unless the compiler has moved fields into it.
    const isEmptied =
      after?.type === 'BlockStatement' && after.body.length === 0 && !!parent && isFunction(parent);
    const isConstructor = member?.type === 'MethodDefinition' && member.kind === 'constructor';
    const opened = isEmptied && !isConstructor ? path.slice(1) : path;
    for (const around of isEmptied ? path.slice(1) : path) {
      const source = unwrapped(around);
      const found = this.#nodesFor(source).flatMap((built) => counterpartsOf(source, built, opened) ?? []);
      for (const pairs of found) if (source === unwrapped(node)) pairs.set(node, pairs.get(source) as Node);
      if (found.length > 0) return found;
    }
    return [];
  }

  /** Where nodes begin together, such as `a` and `a.fee` for an imported `fee`, only the outer one stands for a name. */
  #nodesFor(source: Node): readonly Node[] {
    const nodes = candidatesFor(source, this.#build);
    if (source.type !== 'Identifier') return nodes;
    const imports = nodes.filter((node) => isImportedAs(source.name, node));
    const isInside = (node: Node): boolean =>
      imports.some((outer) => outer !== node && outer.start <= node.start && node.end <= outer.end);
    return nodes.filter((node) => (node.type === 'Identifier' || imports.includes(node)) && !isInside(node));
  }

  #mayBeInlined(): boolean {
    const { path } = this.#change;
    if (path.some(({ type }) => type === 'TSEnumDeclaration')) return true;
    const declarator = path.find((node) => !isExpression(node) || isFunction(node));
    if (!this.#build.mayInline || declarator?.type !== 'VariableDeclarator' || !declarator.init) return false;
    return isFoldable(declarator.init);
  }

  /** A minifier keeps one of two equal pieces of code, as it does in `a ? a : b`, and that one then stands for both. */
  #wasMerged(): boolean {
    const { path } = this.#change;
    const node = unwrapped(path[0]);
    if (!this.#build.mayInline || !isExpression(node)) return false;
    const text = textOf(this.#before, node);
    let wasMerged = false;
    walk(path.slice(1).find(isFunction) ?? path.at(-2) ?? node, (other, parent) => {
      if (other.type.startsWith('TS') && unwrapped(other) === other) return false;
      const isTwin =
        other.type === node.type && !isPropertyName(other, parent) && textOf(this.#before, other) === text;
      wasMerged ||= isTwin && this.#build.nodesAt(other.start).length === 0;
      return true;
    });
    return wasMerged;
  }

  /** The new code in the terms of the build. What it keeps of the old node is copied from there. */
  #render(written: Node, pairs: Counterparts, parent?: Node): string | undefined {
    const node = unwrapped(written);
    const text = textOf(this.#after, node);
    if (isPropertyName(node, parent)) return node.type === 'PrivateIdentifier' ? undefined : text;
    if (constantOf(node) !== undefined) return node === written ? text : `(${text})`;
    const kept = this.#keptAs(node, text, pairs);
    if (kept) {
      const code = textOf(this.#build, kept);
      if (node.type.endsWith('Statement') && node.type !== 'BlockStatement') return `{${code}}`;
      return isExpression(node) && !SELF_CONTAINED.test(kept.type) ? `(${code})` : code;
    }
    if (node.type === 'Identifier') return this.#variable(node.name);
    const hasTypes = [...TYPE_KEYS].some((key) => Reflect.get(node, key));
    if (hasTypes || /^(?:TS|JSX)/.test(node.type) || ('shorthand' in node && node.shorthand))
      return undefined;
    let [code, at] = ['', node.start];
    for (const child of childrenOf(node).filter(({ type }) => type !== 'TemplateElement')) {
      const part = this.#render(child, pairs, node);
      if (part === undefined) return undefined;
      code += this.#after.text.slice(at, child.start) + part;
      at = child.end;
    }
    code += this.#after.text.slice(at, node.end);
    return node === written ? code : `(${code})`;
  }

  #keptAs(node: Node, text: string, pairs: Counterparts): Node | undefined {
    let kept: Node | undefined;
    walk(this.#change.path[0], (old, parent) => {
      if (old.type === node.type && !isPropertyName(old, parent) && textOf(this.#before, old) === text)
        kept ??= pairs.get(old);
    });
    return kept;
  }

  /** How the build spells a variable that the change brings in. The nearest code that uses the variable tells. */
  #variable(name: string): string | undefined {
    for (const around of this.#change.path) {
      const uses: [written: string, built: string | undefined][] = [];
      walk(around, (node, parent) => {
        if (node.type !== 'Identifier' || isPropertyName(node, parent)) return;
        const [built] = this.#nodesFor(node);
        uses.push([node.name, built && textOf(this.#build, built)]);
      });
      if (!uses.some(([written]) => written === name)) continue;
      const [spelling, ...others] = new Set(
        uses.flatMap(([written, built]) => (written === name && built) || []),
      );
      // A minifier gives one name to many variables, and another of them may hide this one here.
      const isShared = uses.some(([written, built]) => written !== name && built === spelling);
      return others.length > 0 || isShared ? undefined : spelling && `(${spelling})`;
    }
    return name in globalThis ? name : undefined;
  }

  /** The code, such that it can stand where the target does. */
  #fitted(code: string, target: Node): string {
    const { path, after } = this.#change;
    if (after?.type === 'BlockStatement') return code;
    if (!isExpression(path[0])) return after?.type === 'VariableDeclaration' ? `${code};` : `{${code}}`;
    // A bracket at the start of a statement could continue the line before.
    let outer: Node | undefined = target;
    while (outer?.start === target.start && outer.type !== 'ExpressionStatement')
      outer = this.#build.parentOf(outer);
    const beginsStatement = outer?.start === target.start;
    return `${beginsStatement ? '0,' : ''}(${code})`;
  }
}

/** Whether a compiler could work out the value of an expression. */
function isFoldable(expression: Node): boolean {
  const node = unwrapped(expression);
  if (constantOf(node) !== undefined) return true;
  return /^(?:Unary|Binary)Expression$/.test(node.type) && childrenOf(node).every(isFoldable);
}
