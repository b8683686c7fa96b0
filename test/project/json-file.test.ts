import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseJson } from '../../src/project/json/file.ts';
import { Lines } from '../../src/project/lines.ts';
import { Mistake } from '../../src/project/json/mistake.ts';
import { MAX_SAVED_BYTES, readSavedText, savedText } from '../../src/project/json/saved-text.ts';
import { folderWith } from '../support/folder.ts';

const ENCODINGS: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a mark': (text) => Buffer.from(`\uFEFF${text}`),
  'UTF-16 LE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  'UTF-16 LE without a mark': (text) => Buffer.from(text, 'utf16le'),
  'UTF-16 BE without a mark': (text) => Buffer.from(text, 'utf16le').swap16(),
};

describe('saved text', () => {
  test.each(Object.entries(ENCODINGS))(
    '%s with CRLF and a comment gives the value that was saved',
    (_name, encode) => {
      const property = fc.property(fc.jsonValue({ stringUnit: 'binary', maxDepth: 4 }), (value) => {
        const saved = encode(`// Note\n${JSON.stringify(value, null, 2)}`.replaceAll('\n', '\r\n'));
        expect(JSON.stringify(parseJson('a.json', savedText('a.json', saved))?.data)).toBe(
          JSON.stringify(value),
        );
      });
      fc.assert(property, { seed: 1, numRuns: 50 });
    },
  );

  test('a legacy code page is placed, not guessed', () => {
    expect(() => savedText('a.json', Buffer.from('{\n"é"}', 'latin1'))).toThrow(/^a\.json:2:2: .*UTF-8/);
  });

  test('16 MiB are read and one byte more is not', () => {
    const root = folderWith({
      full: Buffer.alloc(MAX_SAVED_BYTES, ' '),
      over: Buffer.alloc(MAX_SAVED_BYTES + 1, ' '),
    });
    expect(readSavedText(root, 'full').length).toBe(16 * 1024 * 1024);
    expect(() => readSavedText(root, 'over')).toThrow('16 MiB');
  });
});

describe('JSON', () => {
  test('64 levels are read and 65 are not, and brackets in text do not count', () => {
    const nested = (depth: number): string => `${'['.repeat(depth)}"[[{{"${']'.repeat(depth)}`;
    expect(parseJson('a.json', nested(64))?.data).toEqual(JSON.parse(nested(64)));
    expect(() => parseJson('a.json', nested(65))).toThrow(/^a\.json:1:65: .*64 levels/);
  });

  test('closers of the wrong kind hide no depth from the check', () => {
    expect(() => parseJson('a.json', '[},'.repeat(100_000))).toThrow('64 levels');
  });

  test.each([
    ['{\n"a": [\n}', '3:1'],
    ['{"a": 1\r\n "secret": 2}', '2:2'],
    ["{'secret': 1}", '1:2'],
    ['{"a": "secret\\q"}', '1:7'],
    ['{"a": "secret\n}', '1:7'],
    ['{} secret', '1:4'],
  ])('%j is placed at %s and not quoted', (text, place) => {
    expect(() => parseJson('a.json', text)).toThrow(new RegExp(`^a\\.json:${place}: (?!.*secret)`));
  });

  test('any bytes give a value or a mistake, never another error', () => {
    const pieces = fc.array(
      fc.constantFrom('{', '}', '[', ']', '"a"', '"', ':', ',', '/*', '//', '\n', '1', '\\', '\0'),
    );
    const bytes = fc.oneof(
      fc.uint8Array(),
      pieces.map((parts) => Buffer.from(parts.join(''))),
    );
    const property = fc.property(bytes, (saved) => {
      try {
        parseJson('a.json', savedText('a.json', Buffer.from(saved)))?.refuseRepeatedNames();
        return true;
      } catch (error) {
        return error instanceof Mistake;
      }
    });
    expect(fc.check(property, { seed: 2, numRuns: 500 }).counterexample).toBeNull();
  });
});

test('lines and columns agree with counting', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '\n', '\r\n') });
  const property = fc.property(texts, texts, (head, tail) => {
    const lines = head.split('\n');
    expect(new Lines(head + tail).at(head.length)).toEqual({
      line: lines.length,
      column: (lines.at(-1)?.length ?? 0) + 1,
    });
  });
  fc.assert(property, { seed: 3 });
});
