import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { cmdCommands } from '../../src/runners/discovery/cmd-line.ts';
import { otherCommandsOf } from '../../src/runners/discovery/other-tools.ts';
import { shellOf } from '../../src/runners/discovery/script-shell.ts';
import { folderWith } from '../support/folder.ts';

const read = (line: string): string[][] =>
  cmdCommands(line, (name) => ({ ZONE: 'north', ARGS: '-a -b' })[name]);

test.each([
  ['node --test test\\a.test.js', [['node', '--test', 'test\\a.test.js']]],
  ['SET TZ=UTC&& jest', [['export', 'TZ=UTC'], ['jest']]],
  ['SET TZ=&& jest', [['unset', 'TZ'], ['jest']]],
  ['set "TZ=" && set A= && jest', [['unset', 'TZ'], ['export', 'A= '], ['jest']]],
  ['set TZ=UTC && jest', [['export', 'TZ=UTC '], ['jest']]],
  ['set "A=b & c" && jest', [['export', 'A=b & c'], ['jest']]],
  [
    'set A=1&& jest %A% %ZONE% %ARGS%',
    [
      ['export', 'A=1'],
      ['jest', '%A%', 'north', '-a', '-b'],
    ],
  ],
  [`jest 'a b' "c d" e^&f $G`, [['jest', `'a`, `b'`, 'c d', 'e&f', '$G']]],
  ['jest "a\\"b" "c\\\\"', [['jest', 'a"b', 'c\\']]],
  ['@call jest >out.txt 2>&1 || (echo no & exit 1)', [['jest'], ['echo', 'no'], ['exit', '1']]],
  ['jest -t (a) 2>NUL | sort', [['jest', '-t', '(a)'], ['sort']]],
  ['CD /d web\\app & jest', [['cd', 'web/app'], ['jest']]],
])('cmd reads %s', (line, commands) => {
  expect(read(line)).toEqual(commands);
});

test('a quoted word is read back as it is', () => {
  const word = fc.stringMatching(/^[a-z &|<>^()'\\]{0,8}[a-z]$/);
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), (words) => {
      expect(read(['jest', ...words.map((one) => `"${one}"`)].join(' '))).toEqual([['jest', ...words]]);
    }),
    { seed: 18 },
  );
});

test.each([
  ['win32', 'jest', {}, 'cmd'],
  ['win32', 'TZ=UTC jest', {}, 'sh'],
  ['win32', 'jest', { '.npmrc': 'script-shell = C:\\Git\\bin\\bash.exe\r\n' }, 'sh'],
  ['win32', 'jest', { 'pnpm-workspace.yaml': 'shellEmulator: true\n' }, 'sh'],
  ['win32', 'jest', { '.yarnrc.yml': '' }, 'sh'],
  ['linux', 'set TZ=UTC&& jest', {}, 'sh'],
  ['linux', 'SET TZ=UTC&& jest', {}, 'cmd'],
  ['linux', 'SET "A=b|c" && jest 2>&1', {}, 'cmd'],
  ['linux', 'export TZ=UTC || SET TZ=UTC && jest', {}, 'sh'],
  ['linux', 'SET TZ=UTC & jest', {}, 'sh'],
  ['win32', 'export TZ=UTC || SET TZ=UTC&& jest', {}, 'cmd'],
] as const)('on %s, `%s` with %o goes to %s', (platform, line, files, shell) => {
  const folder = folderWith({ '.git/HEAD': '', ...files });
  expect(shellOf(line, { folder, scripts: new Map() }, platform)).toBe(shell);
});

test('the search for other tools reads a line with the shell that the package manager is given', () => {
  const real = process.platform;
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: real }));
  const folder = folderWith({ '.git/HEAD': '', '.yarnrc.yml': '' });
  Object.defineProperty(process, 'platform', { value: 'win32' });
  expect(otherCommandsOf(folder, new Map([['test', `tsc; ava 'a b'`]]), 'test')).toEqual([['ava', 'a b']]);
});
