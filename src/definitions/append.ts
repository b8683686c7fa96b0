import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { applyEdits, createScanner, findNodeAtLocation, parseTree } from 'jsonc-parser';
import { Refusal } from '../model/refusal.ts';
import { discard, rename } from '../process/held-files.ts';
import { errorCode } from '../project/json/mistake.ts';
import { lineEndingOf } from '../project/lines.ts';
import { realFile } from '../project/real-file.ts';
import { savedAs, savedText } from '../project/json/saved-text.ts';

/** Adds an item to the list `name` of a JSON file, which keeps its comments, layout and encoding. Throws a `Refusal`. */
export function appendItem(root: string, file: string, name: string, item: object): void {
  editJsonFile(root, file, `{\n  "${name}": []\n}\n`, (text) => withItem(text, name, item));
}

/** Replaces a file's text in one step, in the file's own encoding. A file that is missing starts as `blank`. Throws a `Refusal`. */
export function editJsonFile(
  root: string,
  file: string,
  blank: string,
  edited: (text: string) => string,
): void {
  const path = join(root, realFile(root, file) ?? file);
  const draft = `${path}.${process.pid}.tmp`;
  try {
    const bytes = existsSync(path) ? readFileSync(path) : Buffer.from(blank);
    const text = edited(savedText(file, bytes));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, savedAs(bytes, text), { mode: statSync(path, { throwIfNoEntry: false })?.mode });
    rename(draft, path);
  } catch (error) {
    discard(draft);
    throw new Refusal(
      'cannot-save',
      `${file} cannot be written (${errorCode(error)}).`,
      'Check that you may write it.',
    );
  }
}

/**
 * Adds the item by inserting text only. The `modify` of jsonc-parser would reformat the item before
 * it and move that item's comment.
 */
function withItem(text: string, name: string, item: object): string {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const list = tree && findNodeAtLocation(tree, [name]);
  if (!list) throw new Error(`The file has no list "${name}".`);
  const ending = lineEndingOf(text);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const lines = JSON.stringify(item, null, step).split('\n');
  const written = lines.map((line) => ending + step + step + line).join('');

  const close = list.offset + list.length - 1;
  const offset = text.slice(0, close).trimEnd().length;
  const content = text.slice(offset, close).includes('\n') ? written : written + ending + step;
  const last = list.children?.at(-1);
  if (!last) return applyEdits(text, [{ offset, length: 0, content }]);
  const scanner = createScanner(text, true);
  scanner.setPosition(last.offset + last.length);
  scanner.scan();
  const comma = text[scanner.getTokenOffset()] === ',' ? '' : ',';
  return applyEdits(text, [
    { offset: last.offset + last.length, length: 0, content: comma },
    { offset, length: 0, content },
  ]);
}
