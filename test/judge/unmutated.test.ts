import { expect, test } from 'vitest';
import { usedUnmutated } from '../../src/judge/unmutated.ts';
import { emptyInputs, type Observation } from '../../src/model/inputs.ts';

type Command = Extract<Observation, { kind: 'command' }>;

/** `reported` is the command line of a Node child that said what it read. */
test.each<[string, boolean, Partial<Command> & { words: string[]; reported?: string[] }]>([
  ['a program that is given the file', true, { words: ['cat', 'src/fee.js'] }],
  ['a program that is given the root', true, { words: ['tar', '-c', '.'] }],
  ['a program that is given another folder as .', false, { words: ['tar', '-c', '.'], folder: 'docs' }],
  ['an option that holds the file', true, { words: ['wc', '--input=src/fee.js'] }],
  ['an option before the file', true, { words: ['wc', '-l', 'src'] }],
  ['a path with backslashes', true, { words: ['type', 'src\\fee.js'] }],
  ['a script of the project', true, { words: ['llrt', 'main.mjs'] }],
  ['a script outside the project', false, { words: ['llrt', 'main.mjs'], folder: '../other' }],
  ['a script in a folder that starts with dots', true, { words: ['llrt', 'main.mjs'], folder: '..a' }],
  ['a script in a folder that ends with dots', true, { words: ['llrt', 'main.mjs'], folder: 'a..' }],
  ['a JSON file', false, { words: ['jq', 'data.json'] }],
  ['an installed program', true, { words: ['/app/node_modules/.bin/pack'] }],
  ['a program in a folder of a like name', false, { words: ['/app/old_node_modules/pack'] }],
  ['a shell script', true, { words: ['./go.sh'] }],
  ['a file that only begins like a shell script', false, { words: ['cat', 'sum.sha'] }],
  ['a shell script whose Node child reported', false, { words: ['./go.sh'], reported: ['node'] }],
  ['a Node child that reported', false, { words: ['node', 'main.js'], reported: ['node', 'main.js'] }],
  [
    'a wrapper with options whose script reported',
    false,
    { words: ['./go', '--fast', 'main.js'], reported: ['node', 'main.js'] },
  ],
  [
    'a Node child without the preload',
    true,
    { words: ['env', 'NODE_OPTIONS=', 'node', 'main.js'], reported: ['node', 'main.js'] },
  ],
  ['a command that was not traced', true, { words: ['node'], untraced: true, reported: ['node'] }],
  ['a command of the shared set-up', false, { words: ['esbuild'], by: 'shared' }],
  [
    'a second command of a shell line',
    true,
    { words: ['cmd', '/c', 'node a.js & node_modules/.bin/pack'], reported: ['cmd', 'node'] },
  ],
  ['a second command of a bare line', true, { words: ['node a.js; deno'], reported: ['node'] }],
  ['a semicolon in an argument of Node', false, { words: ['node', '-e', 'a; deno'], reported: ['node'] }],
  ['a semicolon in an argument of ssh', false, { words: ['ssh', 'a; deno'], reported: ['ssh'] }],
  ['a semicolon in an argument of shred', false, { words: ['shred', 'a; deno'], reported: ['shred'] }],
])('%s may have used the file on disk: %s', (_, expected, { reported = [], ...command }) => {
  const observations = [
    { kind: 'command', ...command },
    { kind: 'reporter', names: reported },
  ] as Observation[];
  expect(usedUnmutated('src/fee.js', { ...emptyInputs(), commands: [command.words], observations })).toBe(
    expected,
  );
});
