import { expect, test } from 'vitest';
import { matching } from '../../src/project/matching.ts';
import { readArguments } from '../../src/runners/node-test/arguments.ts';
import { filesMatching, patternsOf } from '../../src/runners/node-test/test-files.ts';
import { rootRelative } from '../../src/project/paths.ts';
import { folderWith } from '../support/folder.ts';

const FILES = ['a/one.js', 'a/old/two.js', 'b/three.js'];

test.each([
  [['a'], ['a/old/two.js', 'a/one.js']],
  [['a', '!a/old'], ['a/one.js']],
  [['!(a)/*.js'], ['b/three.js']],
])('%j chooses %j', (patterns, files) => {
  expect(FILES.filter(matching(patterns)).toSorted()).toEqual(files);
});

test('`!(a)` is no exclusion among the patterns of test files either', () => {
  const folder = folderWith(Object.fromEntries(FILES.map((file) => [file, ''])));
  const launch = { args: [], env: {}, nodeOptions: [], patterns: ['!(a)/*.js'] };
  const found = filesMatching(folder, patternsOf(folder, launch, readArguments(launch)));
  expect(found.map((path) => rootRelative(folder, path))).toEqual(['b/three.js']);
});
