// What acts on a test from outside its own imports. Each edit breaks a plain run, so a result that stays current is wrong.
import { describe, expect, test } from 'vitest';
import type { RunAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import { createProject } from '../support/project.ts';
import { subjectOf } from '../support/subjects.ts';

interface Case {
  title: string;
  runner: string;
  files: Files;
  /** What the one test holds to be true. */
  holds: string;
  edit: Files;
}

const PRELOAD = {
  'preload.cjs': "process.env.RATE = require('./rate.cjs');",
  'rate.cjs': 'module.exports = 1;',
};
const preloaded = { holds: "process.env.RATE === '1'", edit: { 'rate.cjs': 'module.exports = 2;' } };
const script = (line: string, more: object = {}): Files => ({
  'package.json': { scripts: { test: line }, ...more },
});
const vitestConfig = (options: string): Files => ({
  'vitest.config.js': `export default { test: { ${options} } };`,
});

const CASES: Case[] = [
  {
    title: 'what `execArgv` preloads',
    runner: 'vitest4',
    files: { ...PRELOAD, ...vitestConfig("execArgv: ['--require', './preload.cjs']") },
    ...preloaded,
  },
  {
    title: 'what the test script preloads',
    runner: 'jest30',
    files: { ...PRELOAD, ...script('node -r ./preload.cjs node_modules/jest/bin/jest.js') },
    ...preloaded,
  },
  {
    title: 'what NODE_OPTIONS preloads',
    runner: 'node:test',
    files: {
      ...PRELOAD,
      ...script('NODE_OPTIONS="--require ./preload.cjs" node --test', { type: 'module' }),
    },
    ...preloaded,
  },
  {
    title: 'a source file that gains a test',
    runner: 'vitest4',
    files: { ...vitestConfig("includeSource: ['src/*.js']"), 'src/rate.js': '' },
    holds: 'true',
    edit: { 'src/rate.js': "import.meta.vitest?.test('red', () => { throw new Error(); });" },
  },
  {
    title: 'a computed import that found nothing',
    runner: 'node:test',
    files: {},
    holds: "await import('../la' + 'ter.js').then(() => false, () => true)",
    edit: { 'later.js': '' },
  },
  {
    title: 'an earlier choice of `moduleNameMapper`',
    runner: 'jest30',
    files: {
      ...script('jest', {
        jest: { moduleNameMapper: { '^rate$': ['<rootDir>/first.js', '<rootDir>/second.js'] } },
      }),
      'second.js': 'module.exports = 1;',
    },
    holds: "require('rate') === 1",
    edit: { 'first.js': 'module.exports = 2;' },
  },
  {
    title: 'a manual mock of what a package imports',
    runner: 'jest30',
    files: {
      'lib/node_modules/outer/index.js': "module.exports = require('inner');",
      'lib/node_modules/inner/index.js': 'module.exports = 1;',
      'lib/rate.js': "module.exports = require('outer');",
    },
    holds: "require('../lib/rate.js') === 1",
    edit: { 'src/__mocks__/inner.js': 'module.exports = 2;' },
  },
  {
    title: 'a filter of test files',
    runner: 'jest30',
    files: {
      ...script('jest', { jest: { filter: './filter.js' } }),
      'filter.js':
        "module.exports = (paths) => ({ filtered: paths.filter((path) => !path.endsWith('red.test.js')) });",
      'test/red.test.js': "test('red', () => { throw new Error(); });",
    },
    holds: 'true',
    edit: { 'filter.js': 'module.exports = (paths) => ({ filtered: paths });' },
  },
];

describe('a result is not current after an edit to', () => {
  test.for(CASES)('$title, on $runner', async ({ runner, files, holds, edit }) => {
    const subject = subjectOf(runner);
    const body = `${subject.header}\ntest('holds', async () => { if (!(${holds})) throw new Error(); });`;
    const project = createProject(
      { ...subject.files, ...files, 'test/a.test.js': body },
      { runner: subject.install },
    );
    expect(await project.json<RunAnswer>('run')).toMatchObject({ passing: true });
    project.write({ 'notes.md': '' });
    expect(await project.json<RunAnswer>('run')).toMatchObject({ passing: true, executed: 0 });
    project.write(edit);
    expect(await project.json<RunAnswer>('run')).toMatchObject({
      passing: false,
      counts: { states: { failed: 1 } },
    });
  });
});
