import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { RunAnswer, StatusAnswer } from '../../src/index.ts';
import { createProject, type Project } from '../support/project.ts';
import { NODE_TEST, subjectOf, type Subject } from '../support/subjects.ts';

function feeProject({ files, header, install }: Subject): Project {
  return createProject(
    {
      ...files,
      'src/money/fee.js': `export function fee(n) {\n  if (n < 0) throw new Error('negative');\n  return n;\n}\n`,
      'src/text/name.js': `export const name = 'a';\n`,
      'test/fee.test.js': `${header}
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { fee } from '../src/money/fee.js';
describe('fee', () => {
  test('is quiet', () => { console.log('from another test'); writeFileSync(process.env.SCRATCH + '/ran', ''); });
  test('of a debt', () => {
    console.log('from this test');
    fee(-1);
  });
  test('of a long list', () => {
    const list = Array.from({ length: 900 }, (_, at) => 'item ' + at);
    assert.deepEqual(list.with(800, 'odd'), list);
  });
});`,
      'test/name.test.js': `${header}\nimport '../src/text/name.js';\ntest('has a name', () => {});`,
    },
    { runner: install },
  );
}

test.for([subjectOf('vitest4'), subjectOf('jest30'), NODE_TEST])(
  '$title: -t runs only the matching tests, shows their own output and difference, and stores nothing',
  async (subject) => {
    const project = feeProject(subject);
    const { exit, stdout } = await project.run('run', 'FEE', '-t', 'fee of');
    expect([exit, existsSync(join(project.scratch, 'ran'))]).toEqual([1, false]);
    expect(stdout).toMatch(/> 2 │ {3}if \(n < 0\) throw[^]*from {6}test\/fee.test.js:9:/);
    expect(stdout).toMatch(/> 13 │ {5}assert.deepEqual.*\n +│ {12}\^\n/);
    expect(stdout).toMatch(/The test printed:\n {4}from this test\n\n/);
    expect(stdout).toMatch(/\+ +['"]odd['"]/);
    expect(await project.json('summary')).toMatchObject({ counts: { freshness: { current: 0 } } });
  },
);

test('a failure has only its own output, and a folder gets a tree', async () => {
  const project = feeProject(NODE_TEST);
  const { failures } = await project.json<RunAnswer>('run');
  expect(failures.map(({ output, fileOutput }) => output ?? fileOutput)).toEqual([
    'from this test\n',
    undefined,
  ]);

  // A comment moves the lines and leaves the result current, so the stored place no longer shows its code.
  project.write({ 'src/money/fee.js': `// Fees.\n${project.read('src/money/fee.js')}` });
  const status = await project.json<StatusAnswer>('status', 'src');
  expect(status.failures.map(({ code }) => code?.firstLine)).toEqual([undefined, 11]);
  expect((await project.run('status', 'src')).stdout).toContain(
    'src       2 failed, 2 passed\n├─ money  2 failed, 1 passed\n└─ text   1 passed\n',
  );

  expect(await project.json('run', '-t', 'has a name')).toMatchObject({ exit: 0, executed: 1 });
  expect(await project.json('run', '-t', 'no such')).toMatchObject({ exit: 3, code: 'unknown-test' });
  expect(await project.json('run', '-t', '(')).toMatchObject({ exit: 2 });
  expect(await project.json('run', '-t', 'fee', '--update')).toMatchObject({ exit: 2 });
  expect(await project.json('run', 'nothing')).toMatchObject({ exit: 3, code: 'unknown-path' });
});
