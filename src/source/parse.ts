// Parses JavaScript and TypeScript.
import { createRequire } from 'node:module';
import type * as Oxc from 'oxc-parser';
import type { Comment, Node, Program } from 'oxc-parser';
import { isScript } from '../model/endings.ts';
import { isShallow } from './depth.ts';

export const MAX_SOURCE_BYTES = 5 * 1024 * 1024;

export type Parsed =
  | { kind: 'parsed'; program: Program; comments: () => Comment[] }
  | { kind: 'syntax-error'; message: string; offset: number }
  /** Not JavaScript or TypeScript, too large, or nested too deeply: the file counts as a whole. */
  | { kind: 'opaque' };

let loaded: typeof Oxc | undefined;

/** Loaded on first use, since most queries parse nothing. */
export function parser(): typeof Oxc {
  return (loaded ??= createRequire(import.meta.url)('oxc-parser') as typeof Oxc);
}

/** Offsets in the tree are UTF-16 indexes into `text`. `earlyErrors` also refuses such things as a name declared twice. */
export function parse(file: string, text: string, { earlyErrors = false } = {}): Parsed {
  if (!isScript(file) || Buffer.byteLength(text) > MAX_SOURCE_BYTES || !isShallow(file, text))
    return { kind: 'opaque' };
  const lang = languageOf(file);
  const first = parser().parseSync(file, text, {
    lang,
    showSemanticErrors: earlyErrors,
    sourceType: 'unambiguous',
  });
  const [error] = first.errors;
  if (!error) return { kind: 'parsed', program: first.program, comments: () => first.comments };
  const commonJs = parser().parseSync(file, text, {
    lang,
    showSemanticErrors: earlyErrors,
    sourceType: 'commonjs',
  });
  if (commonJs.errors.length === 0)
    return { kind: 'parsed', program: commonJs.program, comments: () => commonJs.comments };
  return { kind: 'syntax-error', message: error.message, offset: error.labels[0]?.start ?? 0 };
}

/** The names of a node's members that hold nodes, in source order. */
export function childKeys(node: Node): readonly string[] {
  return parser().visitorKeys[node.type] ?? [];
}

/** What a member of a node holds, as a list. Holes and absent members are `null`. */
export function childrenAt(node: Node, key: string): (Node | null)[] {
  const value = Reflect.get(node, key) as Node | (Node | null)[] | null | undefined;
  return Array.isArray(value) ? value : [value ?? null];
}

/** The parser's `lang`. Many projects keep JSX in `.js` files, and allowing it changes the meaning of no other code. */
export function languageOf(file: string): 'jsx' | undefined {
  return /\.[cm]?js$/.test(file) ? 'jsx' : undefined;
}
