import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Lines } from '../lines.ts';
import { errorCode, Mistake, startOf } from './mistake.ts';

export const MAX_SAVED_BYTES = 16 * 1024 * 1024;

const SAVE_AS_UTF8 = 'Save the file as UTF-8.';

/** Reads a settings or definition file in UTF-8 or UTF-16, without its byte order mark. Throws a `Mistake`. */
export function readSavedText(root: string, file: string): string {
  return savedText(file, readBytes(root, file));
}

/** The same for a file's bytes. */
export function savedText(file: string, bytes: Buffer): string {
  return decode(file, bytes).replace(/^\uFEFF+/, '');
}

/** A text in the encoding of some earlier bytes, with their byte order mark if they had one. */
export function savedAs(earlier: Buffer, text: string): Buffer {
  const order = utf16Order(earlier);
  const marked = /^(?:efbbbf|fffe|feff)/.test(earlier.toString('hex', 0, 3));
  const bytes = Buffer.from(marked ? `\uFEFF${text}` : text, order ? 'utf16le' : 'utf8');
  return order === 'big' ? swapped(bytes) : bytes;
}

function readBytes(root: string, file: string): Buffer {
  const path = resolve(root, file);
  const refuse = (cause: string, next: string): Mistake => new Mistake(startOf(file), cause, next);
  try {
    const stats = statSync(path);
    // Reading a named pipe would never end.
    if (!stats.isFile()) throw refuse('This is not a regular file.', 'Replace it with one.');
    if (stats.size > MAX_SAVED_BYTES)
      throw refuse('The file is larger than the limit of 16 MiB.', 'Split or shorten it.');
    return readFileSync(path);
  } catch (error) {
    if (error instanceof Mistake) throw error;
    throw refuse(
      `The file cannot be read (${errorCode(error)}).`,
      'Check that it exists and that you may read it.',
    );
  }
}

function decode(file: string, bytes: Buffer): string {
  const order = utf16Order(bytes);
  if (order) {
    const text = new TextDecoder('utf-16le').decode(order === 'big' ? swapped(bytes) : bytes);
    if (text.includes('\0'))
      throw new Mistake(startOf(file), 'The file is neither UTF-8 nor UTF-16.', SAVE_AS_UTF8);
    return text;
  }
  const text = bytes.toString('utf8');
  if (isUtf8(bytes)) return text;
  // A guessed code page could silently change a test's name or a mutation.
  const place = { file, ...new Lines(text).at(text.indexOf('\uFFFD')) };
  throw new Mistake(place, 'This character is neither UTF-8 nor UTF-16.', SAVE_AS_UTF8);
}

/** JSON begins with an ASCII character, so a zero byte shows the order where there is no mark. */
function utf16Order([first, second]: Buffer): 'little' | 'big' | undefined {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'little';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'big';
  return undefined;
}

function swapped(bytes: Buffer): Buffer {
  return Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2))).swap16();
}
