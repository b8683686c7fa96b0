import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import type { RunAnswer } from '../../src/index.ts';
import type { Files } from './folder.ts';
import { createProject, type Project } from './project.ts';
import { NODE_TEST, type Subject } from './subjects.ts';

export const [ADD, NEG] = ['test/add.test.js', 'test/neg.test.js'];

/** A test file that notes each time that it is executed. */
export function witnessed(file: string, body: string, { header }: Subject = NODE_TEST): Files {
  return {
    [file]: `${header} import assert from 'node:assert/strict'; import * as fs from 'node:fs';
fs.appendFileSync(process.env.SCRATCH + '/executed', '${file}\\n');
${body}\n`,
  };
}

/** Two functions behind a barrel, each with a test file. */
export function shopOf(subject: Subject = NODE_TEST, more: Files = {}): Project {
  const files = {
    ...subject.files,
    'src/index.js': `export * from './add.js';\nexport * from './neg.js';\n`,
    'src/add.js': 'export function add(a, b) {\n  return a + b;\n}\n',
    'src/neg.js': 'export function neg(a) {\n  return -a;\n}\n',
    ...witnessed(
      ADD,
      `import { add } from '../src/index.js';\ntest('adds', () => { assert.equal(add(1, 2), 3); });`,
      subject,
    ),
    ...witnessed(
      NEG,
      `import { neg } from '../src/index.js';\ntest('negates', () => { assert.equal(neg(1), -1); });`,
      subject,
    ),
    ...more,
  };
  return createProject(files, { runner: subject.install });
}

export function replace(project: Project, file: string, old: string, text: string): void {
  expect(project.read(file)).toContain(old);
  project.write({ [file]: project.read(file).replace(old, () => text) });
}

/** The test files executed since the last call, once for each time. */
export function executed({ scratch }: Project): string[] {
  const log = join(scratch, 'executed');
  const files = existsSync(log) ? readFileSync(log, 'utf8').split('\n').filter(Boolean) : [];
  rmSync(log, { force: true });
  return files.toSorted();
}

/** Asserts that an answer has the failures and the counts of a full plain run, all current. */
export async function expectAsPlain(
  project: Project,
  subject: Subject,
  answer: Pick<RunAnswer, 'counts' | 'failures'>,
  step: string,
): Promise<void> {
  const rows = await subject.plainRun(project);
  executed(project);
  const titles = (list: { file: string; name: string[] }[]): string[] =>
    list.map(({ file, name }) => [file, ...name].join(' > ')).toSorted();
  const { states, freshness } = answer.counts;
  expect(
    {
      failures: titles(answer.failures),
      passed: states.passed,
      notCurrent: freshness.stale + freshness.unknown,
    },
    step,
  ).toEqual({
    failures: titles(rows.filter(({ state }) => state === 'failed')),
    passed: rows.filter(({ state }) => state === 'passed').length,
    notCurrent: 0,
  });
}

export function until<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 90_000, interval: 100 });
}

/** Resolves once a test of the project has written this file into `SCRATCH`. */
export function signalled({ scratch }: Project, name: string): Promise<void> {
  return until(() => expect(existsSync(join(scratch, name))).toBe(true));
}

/** Code for a test that says that it has begun, with the id of its process, and goes on only once `SCRATCH/go` exists. */
export const HOLD = `fs.appendFileSync(process.env.SCRATCH + '/began', process.pid + ' ');
  while (!fs.existsSync(process.env.SCRATCH + '/go')) await new Promise((done) => setTimeout(done, 20));`;

export const MINUS = {
  id: 'minus',
  defect: 'It subtracts',
  test: { file: ADD, name: 'adds' },
  mutation: { file: 'src/add.js', old: 'a + b', new: 'a - b' },
};
