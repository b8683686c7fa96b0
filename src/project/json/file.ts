// Parses the JSON files that people write, and keeps the line and column of every value.
import { createScanner, getNodeValue, parseTree, type Node, type ParseError } from 'jsonc-parser';
import type { Place } from '../../model/place.ts';
import { syntaxWords } from './syntax.ts';
import { Lines } from '../lines.ts';
import { Mistake } from './mistake.ts';

export const MAX_JSON_DEPTH = 64;

/** One value of a JSON file, which knows where it and its parts are written. */
export class JsonValue {
  readonly #node: Node;
  readonly #placeAt: (offset: number) => Place;

  constructor(node: Node, placeAt: (offset: number) => Place) {
    this.#node = node;
    this.#placeAt = placeAt;
  }

  get data(): unknown {
    return getNodeValue(this.#node) as unknown;
  }

  get place(): Place {
    return this.#placeAt(this.#node.offset);
  }

  /** Where its name is written, if it is a member of an object. */
  get namePlace(): Place {
    const { parent } = this.#node;
    return parent?.type === 'property' ? this.#placeAt(parent.offset) : this.place;
  }

  /** The items of a list; any other value stands for a list of itself. */
  get items(): JsonValue[] {
    if (this.#node.type !== 'array') return [this];
    return (this.#node.children ?? []).map((item) => new JsonValue(item, this.#placeAt));
  }

  has(name: string): boolean {
    return childOf(this.#node, name) !== undefined;
  }

  /** The part at a path, or the nearest part above it that exists. */
  at(...path: readonly unknown[]): JsonValue {
    let node = this.#node;
    for (const step of path) {
      const child = childOf(node, step);
      if (!child) break;
      node = child;
    }
    return new JsonValue(node, this.#placeAt);
  }

  /** Throws a `Mistake` if an object within `depth` levels has two members of one name: either may be meant. */
  refuseRepeatedNames(depth: number = MAX_JSON_DEPTH): void {
    const repeated = repeatedName(this.#node, depth);
    if (!repeated) return;
    throw new Mistake(
      this.#placeAt(repeated.offset),
      'This member is given twice in one object.',
      'Keep one of the two.',
    );
  }
}

/** Parses JSON with comments and trailing commas. Gives nothing for a text without a value. Throws a `Mistake`. */
export function parseJson(file: string, text: string): JsonValue | undefined {
  const lines = new Lines(text);
  const placeAt = (offset: number): Place => ({ file, ...lines.at(offset) });

  const tooDeep = offsetPastDepthLimit(text);
  if (tooDeep !== undefined) {
    throw new Mistake(
      placeAt(tooDeep),
      `This is nested deeper than the limit of ${MAX_JSON_DEPTH} levels.`,
      'Remove the extra brackets.',
    );
  }
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) throw new Mistake(placeAt(first.offset), ...syntaxWords(first.error));
  return tree && new JsonValue(tree, placeAt);
}

/** The parser recurses, so the depth is checked before it runs. */
function offsetPastDepthLimit(text: string): number | undefined {
  const scanner = createScanner(text, true);
  const closers: string[] = [];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const first = text[scanner.getTokenOffset()];
    if (first === '{') closers.push('}');
    else if (first === '[') closers.push(']');
    else if (first === closers.at(-1)) closers.pop();
    if (closers.length > MAX_JSON_DEPTH) return scanner.getTokenOffset();
  }
  return undefined;
}

function childOf(node: Node, step: unknown): Node | undefined {
  if (node.type === 'array') return typeof step === 'number' ? node.children?.[step] : undefined;
  return node.children?.find((member) => member.children?.[0]?.value === step)?.children?.[1];
}

function repeatedName(node: Node, depth: number): Node | undefined {
  if (depth === 0 || !node.children) return undefined;
  const names = new Set<unknown>();
  for (const child of node.children) {
    const [name, value] = node.type === 'object' ? (child.children ?? []) : [undefined, child];
    if (name && names.has(name.value)) return name;
    names.add(name?.value);
    const within = value && repeatedName(value, depth - 1);
    if (within) return within;
  }
  return undefined;
}
