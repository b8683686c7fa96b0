import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { VerifiedTest } from '../../src/fixes/result.ts';
import { codeFrame } from '../../src/report/terminal/code-frame.ts';
import { ProgressBar } from '../../src/report/terminal/progress-bar.ts';
import { PLAIN, styleFor } from '../../src/report/terminal/style.ts';
import { rowsOf } from '../../src/report/verify-rows.ts';
import { safeLine } from '../../src/report/words.ts';

test('no text can steer a terminal or command a CI runner', () => {
  const pieces = fc.constantFrom(
    '\u001B',
    '[',
    '31m',
    '\u009B',
    '\n',
    '\r',
    '\u202E',
    ':',
    '#',
    ' ',
    '\t',
    'a',
  );
  const property = fc.property(fc.string({ unit: pieces }), (text) => {
    expect(safeLine(text)).not.toMatch(/[\p{Cc}\u202E]|^\s*::|##\[/u);
  });
  fc.assert(property, { seed: 1, numRuns: 1_000 });
  expect(safeLine('naïve 😀 a::b')).toBe('naïve 😀 a::b');
});

test.each([
  [true, {}, true],
  [false, {}, false],
  [true, { NO_COLOR: '1', FORCE_COLOR: '1' }, false],
  [true, { TERM: 'dumb' }, false],
  [false, { FORCE_COLOR: '1' }, true],
  [true, { FORCE_COLOR: '0' }, false],
])('terminal %s with %j has colour: %s', (isTTY, env, coloured) => {
  expect(styleFor({ isTTY }, env).bad('a') !== 'a').toBe(coloured);
});

test('a frame marks only the lines that change', () => {
  const edit = { file: 'a.js', line: 9, column: 1, before: ['a', 'b', 'c'], after: ['a', 'x', 'y', 'c'] };
  expect(codeFrame(edit, PLAIN)).toEqual([
    'a.js:9:1',
    '   9 │ a',
    '- 10 │ b',
    '+ 10 │ x',
    '+ 11 │ y',
    '  11 │ c',
  ]);
});

test('a frame of a minified line shows the edit', () => {
  const around = (middle: string): string[] => [`${'a'.repeat(500)}${middle}${'a'.repeat(500)}`];
  const frame = codeFrame(
    { file: 'a.js', line: 1, column: 501, before: around('OLD'), after: around('NEW') },
    PLAIN,
  );
  expect(frame[2]).toMatch(/^\+ 1 │ …a{39}NEWa{118}…$/);
});

function progressOn(isTTY: boolean, times: number[]): string[] {
  const written: string[] = [];
  let now = 0;
  const bar = new ProgressBar({ isTTY, write: (text) => written.push(text) }, () => now, 'xterm');
  for (const [done, time] of times.entries()) {
    now = time;
    bar.update({ activity: 'Proving', done, total: 10 });
  }
  bar.clear();
  return written;
}

test('the estimate waits for a few steps and leaves start-up out, and the bar is erased at the end', () => {
  expect(progressOn(true, [0, 60_000, 62_000, 64_000, 66_000]).slice(-3)).toEqual([
    '\r\u001B[2KProving ██████░░░░░░░░░░░░░░ 3/10',
    '\r\u001B[2KProving ████████░░░░░░░░░░░░ 4/10, about 12 s left',
    '\r\u001B[2K',
  ]);
});

test('a log gets nothing for short work, and plain lines for long work', () => {
  expect(progressOn(false, [0, 1_000, 2_000])).toEqual([]);
  expect(progressOn(false, [0, 1_000, 2_000, 3_000, 91_000])).toEqual(['Proving: 4/10, about 3 min left\n']);
});

test('one row stands for the unchanged tests that share a doubt, and never for a changed one', () => {
  const row = (title: string, changed: boolean, reason = 'It does not load.') =>
    ({ file: 'a.test.js', name: [title], verdict: 'inconclusive', changed, reason }) as VerifiedTest;
  const rows = rowsOf([
    row('a', true),
    row('b', true),
    row('c', false),
    row('d', false, 'A hook fails.'),
    row('e', false),
  ]);
  expect(rows.map(({ name, alike }) => `${name[0]} ${alike}`)).toEqual(['a 0', 'b 2', 'd 0']);
});
