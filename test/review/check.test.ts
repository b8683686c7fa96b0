import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { CheckAnswer, MutateAnswer, WhyAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import { createProject, type Project } from '../support/project.ts';
import { replace } from '../support/shop.ts';
import { NODE_TEST, RECENT_SUBJECTS, type Subject } from '../support/subjects.ts';

const FEE = 'export function fee(n) {\n  return n > 10 ? 0 : 5;\n}\nexport const tip = (n) => n + 1;\n';
const [A, B] = ['test/a.test.js', 'test/b.test.js'];
const BOUNDARY = `test('boundary', () => {\n  assert.equal(fee(10), 5);\n});`;
const LARGE = `test('large', () => {\n  assert.equal(fee(11), 0);\n});`;

function testFile({ header }: Subject, ...tests: string[]): string {
  return [
    header,
    `import assert from 'node:assert/strict';`,
    `import { fee, tip } from '../src/fee.js';`,
    ...tests,
    '',
  ].join('\n');
}

function branchOf(subject: Subject, files: Files = {}): Project {
  const all = { ...subject.files, 'src/fee.js': FEE, [A]: testFile(subject, BOUNDARY, LARGE), ...files };
  const project = createProject(all, { runner: subject.install });
  project.git('checkout', '--quiet', '-b', 'work');
  return project;
}

const statesOf = ({ changedTests }: CheckAnswer): string[] =>
  changedTests.map(({ name, state, reasonCode }) => `${name.join()} ${state} ${reasonCode}`);

test.each(RECENT_SUBJECTS.filter(({ usable }) => usable))(
  'on $title a skipped test loses kills that the plain runner confirms, and each new test is judged alone',
  async (subject) => {
    const project = branchOf(subject);
    project.write({
      [A]: testFile(
        subject,
        BOUNDARY.replace('test(', 'test.skip('),
        LARGE,
        `test('same', () => { assert.equal(fee(3), fee(3)); });`,
        `test('none', () => { assert.ok(true); });`,
        `test('throws', () => { tip(1).toFixed(); });`,
      ),
    });
    const before = project.snapshot();
    const answer = await project.json<CheckAnswer>('check', '--fail-on', 'lost-kill');
    expect(project.snapshot()).toEqual(before);
    expect(answer).toMatchObject({ exit: 1, kind: 'tests', lostKillsInDoubt: null, unexecuted: [] });
    expect(statesOf(answer)).toEqual([
      'boundary unknown skipped',
      'same kills-nothing passes-on-all',
      'none kills-nothing reaches-no-mutant',
      'throws kills only-exceptions',
    ]);
    expect(answer.lostKills.map((lost) => `${lost.new} ${lost.test.name.join()}`).toSorted()).toEqual([
      'n >= 10 boundary',
      'true boundary',
    ]);
    replace(project, 'src/fee.js', 'n > 10', 'n >= 10');
    expect((await subject.plainRun(project)).filter(({ state }) => state === 'failed')).toEqual([]);
  },
);

test.each<[string, Files, Files, string[]]>([
  [
    'a deleted file',
    { [A]: testFile(NODE_TEST, LARGE), [B]: testFile(NODE_TEST, BOUNDARY) },
    { [B]: null },
    [B, B],
  ],
  ['a moved test', {}, { [A]: testFile(NODE_TEST, LARGE), [B]: testFile(NODE_TEST, BOUNDARY) }, []],
  [
    'a helper that no longer asserts',
    {
      'test/same.js': `import assert from 'node:assert';\nexport const same = (a, b) => assert.equal(a, b);`,
      'package.json': { type: 'module', scripts: { test: 'node --test test/a.test.js' } },
      [A]: testFile(
        NODE_TEST,
        `import { same } from './same.js';`,
        BOUNDARY.replace('assert.equal', 'same'),
        LARGE,
      ),
    },
    { 'test/same.js': 'export const same = () => {};' },
    [A, A],
  ],
])('the kills that %s loses', async (_, files, change, expected) => {
  const project = branchOf(NODE_TEST, files);
  project.commit('test: tidy', change);
  const { lostKills, lostKillsInDoubt } = await project.json<CheckAnswer>('check');
  expect([lostKills.map((lost) => lost.test.file), lostKillsInDoubt]).toEqual([expected, null]);
});

test('a looser import of the assertions loses kills', async () => {
  const project = branchOf(NODE_TEST, {
    'src/fee.js': 'export function fee() {\n  return null;\n}\nexport const tip = 1;\n',
    [A]: testFile(NODE_TEST, `test('none', () => {\n  assert.equal(fee(), null);\n});`),
  });
  replace(project, A, 'assert/strict', 'assert');
  expect(await project.json('check')).toMatchObject({ lostKills: [{ new: '{}' }] });
});

test('a test that asserts on what an earlier test computed kills, and can lose kills', async () => {
  const project = branchOf(NODE_TEST);
  const [act, assertion] = [`let sum;\ntest('acts', () => { sum = tip(1); });`, 'assert.equal(sum, 2);'];
  project.write({ [B]: testFile(NODE_TEST, act, `test('looks', () => {\n  ${assertion}\n});`) });
  expect(statesOf(await project.json('check'))).toContain('looks kills assertion');
  project.commit('test: tips', {});
  replace(project, B, assertion, '');
  const { lostKills } = await project.json<CheckAnswer>('check', '--against', 'HEAD');
  expect(lostKills.map((lost) => lost.new)).toContain('n - 1');
});

test.each([
  ['keeps its assertions leaves no doubt', 'assert.equal(fee(10), 5);', undefined],
  ['drops an assertion leaves a doubt', '', 'red-old-tests'],
])('a change of behaviour that %s', async (_, rest, code) => {
  const textOf = (sum: number, more: string): string =>
    testFile(NODE_TEST, `test('both', () => {\n  assert.equal(tip(1), ${sum});\n  ${more}\n});`);
  const project = branchOf(NODE_TEST, { [A]: textOf(2, 'assert.equal(fee(10), 5);') });
  project.write({ 'src/fee.js': FEE.replace('n + 1', 'n + 2'), [A]: textOf(3, rest) });
  expect((await project.json<CheckAnswer>('check')).lostKillsInDoubt?.code).toBe(code);
});

test('the report of a feature leads with unexecuted lines in every format, and never speaks of a bug', async () => {
  const project = branchOf(NODE_TEST);
  project.commit('feat: coupons', {
    'src/coupon.js':
      'export function coupon(n) {\n  if (n > 99) {\n    n = n.rest;\n    return n;\n  }\n  return n - 1;\n}\n',
    [B]: testFile(
      NODE_TEST,
      `import { coupon } from '../src/coupon.js';`,
      `test('coupon', () => { assert.equal(coupon(3), 2); });`,
    ),
  });
  const outs = ['r.md', 'r.html', 'r.json', 'r.lcov'].map((name) => join(project.scratch, name));
  const { stdout, exit } = await project.run(
    'check',
    '--min-score',
    '90',
    ...outs.flatMap((out) => ['--out', out]),
  );
  const [markdown = '', html = '', json = '', lcov] = outs.map((out) => readFileSync(out, 'utf8'));
  const page = html.replace(/<script[^]*<\/script>/, '');
  const headline = 'No test executes 2 changed statements.';
  expect([exit, stdout.split('\n')[0], markdown.split('\n')[0]]).toEqual([1, headline, `### ${headline}`]);
  expect(stdout).toMatch(/src\/coupon\.js:3-4[^]*because of --min-score/);
  expect(page).toMatch(
    new RegExp(`<h1>${headline}[^]*Survivor[^]*class="diff"[^]*<mutation-test-report-app`),
  );
  expect(stdout + markdown + page).not.toMatch(/\bbug\b|WARNING|old code/);
  expect(page).not.toContain('`');
  expect(JSON.parse(json)).toMatchObject({ kind: 'feature', changedTests: [{ state: 'kills' }] });
  expect(lcov).toBe('TN:\nSF:src/coupon.js\nDA:2,1\nDA:3,0\nDA:4,0\nDA:6,1\nLF:4\nLH:2\nend_of_record\n');
});

test('without time, nothing is called lost, unexecuted or an error', async () => {
  const project = branchOf(NODE_TEST);
  project.write({ 'src/fee.js': FEE.replace('n > 10', '10 < n'), [A]: testFile(NODE_TEST, LARGE) });
  const out = join(project.scratch, 'r.json');
  const { stdout } = await project.run('check', '--budget', '0', '--out', out);
  const answer = JSON.parse(readFileSync(out, 'utf8')) as CheckAnswer;
  expect(answer).toMatchObject({
    lostKills: [],
    lostKillsInDoubt: { code: 'budget' },
    changedTests: [{ state: 'unknown' }],
  });
  expect(answer.mutate?.mutants).toContainEqual(
    expect.objectContaining({ state: 'error', undecided: 'budget' }),
  );
  expect(stdout).toContain('not tried');
  expect(stdout).not.toMatch(/\berror\b/);
});

test('a line chooses mutants and names its tests, and a wrong line or id is refused', async () => {
  const project = branchOf(NODE_TEST);
  const listed = await project.json<MutateAnswer>('mutate', 'src/fee.js:3-4', '--list');
  expect(listed.mutants.map(({ line, reasonCode }) => `${line} ${reasonCode}`)).toEqual([
    '4 not-tried',
    '4 not-tried',
  ]);
  const testsOf = async (line: number): Promise<unknown> =>
    (await project.json<WhyAnswer>('why', `src/fee.js:${line}`)).executedBy?.tests.map(({ name }) =>
      name.join(),
    );
  expect([await testsOf(2), await testsOf(4)]).toEqual([['boundary', 'large'], []]);
  expect(await project.json('mutate', 'src/fee.js:4-3')).toMatchObject({ exit: 2 });
  expect(await project.json('mutate', '--ids', 'abcdef123456')).toMatchObject({ code: 'unknown-id' });
});
