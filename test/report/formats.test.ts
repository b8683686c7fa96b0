import { execFileSync } from 'node:child_process';
import { parse as parseCsv } from 'csv-parse/sync';
import fc from 'fast-check';
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import { SaxesParser } from 'saxes';
import { expect, test } from 'vitest';
import { annotations } from '../../src/report/formats/renderers/annotations.ts';
import { csv } from '../../src/report/formats/renderers/csv.ts';
import { junit } from '../../src/report/formats/renderers/junit.ts';
import { code, fenced, fitted, plain, prose, shellLine, table } from '../../src/report/markdown/markup.ts';
import { safeLine } from '../../src/report/words.ts';
import { posixTest } from '../support/platform.ts';

const PIECES = [
  ...'\\`*_[]()<>|~$#@:!&;"\'=+-,.% \t\n\r\0\u001B\u202E\uFFFFé😀a1'.split(/(?:)/u),
  '```',
  '<img src=x>',
  '</code>',
  '&lt;',
  '[a](b)',
  'www.a.com',
  'https://a.com',
  'a@b.com',
  '@octocat',
  '#12',
  'GH-12',
  ':smile:',
  '::error::',
  '##[error]',
  '%0A',
  ']]>',
  '<!--',
  '1. ',
  '---',
  '[^1]',
];
const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 12 });
const holds = (check: (given: string) => void): void =>
  fc.assert(fc.property(text, check), { seed: 1, numRuns: 500 });

const html = (markdown: string): string =>
  micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
const tagsOf = (page: string): string[] =>
  (page.match(/<[^>]*>/g) ?? []).filter((tag) => !/^<\/?code>$/.test(tag));
const SIGNS: Record<string, string> = { lt: '<', gt: '>', quot: '"', amp: '&' };
const shown = (page: string): string =>
  page.replace(/<[^>]*>|\u2060/g, '').replace(/&(\w+);/g, (_all, name: string) => SIGNS[name] ?? '');

test.each([plain, code, prose])('%o keeps any text in its cell and its paragraph, as text', (write) => {
  const pages = (cell: string): string[] => [html(table(['a', 'b'], [[cell, 'end']])), html(`${cell} end`)];
  const harmless = pages('x').map(tagsOf);
  holds((given) => {
    const written = pages(write(given));
    expect(written.map(tagsOf)).toEqual(harmless);
    for (const page of written)
      expect(page.replace(/<code>.*?<\/code>/g, '')).not.toMatch(/@\w|#\d|GH-\d|:\w+:|:\/\/|www\./);
    if (write !== prose) expect(shown(written[1] ?? '')).toBe(`${safeLine(given).trim()} end`.trim());
  });
});

test('no line closes a fence', () => {
  holds((given) => {
    const page = html(fenced([given, given]));
    expect(tagsOf(page)).toEqual(['<pre>', '</pre>']);
    expect(shown(page)).toBe(`${safeLine(given)}\n`.repeat(2));
  });
});

test('a report is cut to the size of a comment, and says by how much', () => {
  const rows = Array.from({ length: 400 }, () => ['😀'.repeat(200)]);
  expect(fitted((most) => table(['a'], rows.slice(0, 80), most))).not.toContain('left out');
  const cut = fitted((most) => table(['a'], rows, most));
  expect(Buffer.byteLength(cut)).toBeLessThan(65_536);
  expect(cut).toContain(`${400 - (cut.match(/^\| 😀/gm) ?? []).length} more rows left out`);
});

posixTest('a shell reads a command line back as its words', () => {
  const words = fc.sample(text, { seed: 1, numRuns: 200 }).map((word) => word.replaceAll('\0', ''));
  const printed = execFileSync('sh', ['-c', shellLine(['printf', '%s\\0', ...words])], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test('a CSV field is one field, and no formula', () => {
  holds((given) => {
    const [, row = []] = parseCsv(csv(['a', 'b'], [[given, -1]]));
    expect(row.map((cell) => cell.replaceAll("'", ''))).toEqual([safeLine(given).replaceAll("'", ''), '-1']);
    expect(row[0]).not.toMatch(/(?:^|;)[\s"]*[=+\-@]/);
  });
});

test('JUnit XML stays well formed, with the same elements', () => {
  holds((given) => {
    const outcome = { kind: 'failure', type: given, message: given } as const;
    const parser = new SaxesParser();
    const tags: [string, string | undefined][] = [];
    parser.on('opentag', ({ name, attributes }) => tags.push([name, attributes.name]));
    parser.write(junit('all', [{ suite: 'a', name: given, file: given, outcome }])).close();
    expect(tags).toEqual([
      ['testsuites', 'all'],
      ['testsuite', 'a'],
      ['testcase', safeLine(given).replaceAll('\uFFFF', '\uFFFD')],
      ['failure', undefined],
    ]);
  });
});

test('an annotation is one command, with only its own properties', () => {
  holds((given) => {
    const line = annotations(
      [{ level: 'warning', title: given, message: given, file: `x${given}`, line: 2 }],
      'web',
    );
    const [, title = ''] = /^::warning file=[^,:]*,line=2,title=([^,:]*)::\P{Cc}*$/u.exec(line) ?? [
      '',
      'no match',
    ];
    expect(decodeURIComponent(title)).toBe(safeLine(given));
    expect(line).not.toMatch(/\p{Cc}|##\[/u);
  });
});
