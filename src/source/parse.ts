import { parseSync, visitorKeys, type Node, type Program } from 'oxc-parser';

export const MAX_SOURCE_BYTES = 5 * 1024 * 1024;

const SCRIPT = /\.[cm]?[jt]sx?$/;

export type Parsed =
  | { kind: 'parsed'; program: Program }
  | { kind: 'syntax-error'; message: string; offset: number }
  /** Not JavaScript or TypeScript, or too large: the file counts as a whole. */
  | { kind: 'opaque' };

export function isScript(file: string): boolean {
  return SCRIPT.test(file);
}

/** Offsets in the tree are UTF-16 indexes into `text`. */
export function parse(file: string, text: string): Parsed {
  if (!isScript(file) || Buffer.byteLength(text) > MAX_SOURCE_BYTES) return { kind: 'opaque' };
  // Many projects keep JSX in `.js` files, and allowing it changes the meaning of no other code.
  const lang = /\.[cm]?js$/.test(file) ? 'jsx' : undefined;
  const first = parseSync(file, text, { lang, sourceType: 'unambiguous' });
  const [error] = first.errors;
  if (!error) return { kind: 'parsed', program: first.program };
  const commonJs = parseSync(file, text, { lang, sourceType: 'commonjs' });
  if (commonJs.errors.length === 0) return { kind: 'parsed', program: commonJs.program };
  return { kind: 'syntax-error', message: error.message, offset: error.labels[0]?.start ?? 0 };
}

/** The names of a node's members that hold nodes, in source order. */
export function childKeys(node: Node): readonly string[] {
  return visitorKeys[node.type] ?? [];
}

/** What a member of a node holds, as a list. Holes and absent members are `null`. */
export function childrenAt(node: Node, key: string): (Node | null)[] {
  const value = Reflect.get(node, key) as Node | (Node | null)[] | null | undefined;
  return Array.isArray(value) ? value : [value ?? null];
}
