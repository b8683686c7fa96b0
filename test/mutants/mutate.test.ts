import { cpSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, test } from 'vitest';
import type { CheckAnswer, MutateAnswer } from '../../src/index.ts';
import { Lines } from '../../src/project/lines.ts';
import { createProject, type Project } from '../support/project.ts';
import { ADD, executed, NEG, replace, shopOf, witnessed } from '../support/shop.ts';
import { NODE_TEST, RECENT_SUBJECTS, subjectOf } from '../support/subjects.ts';

const FEE = 'test/fee.test.js';
const only = (...operators: string[]) => ({ 'redproof.json': { mutate: { operators } } });
const mutated = (project: Project, ...args: string[]) => project.json<MutateAnswer>('mutate', ...args);
const statesOf = ({ mutants }: MutateAnswer): string[] =>
  mutants.map((mutant) => `${mutant.new}: ${mutant.state}`);
const feeShop = (source: string, tests: string, more = {}, subject = NODE_TEST): Project =>
  shopOf(subject, {
    [ADD]: null,
    [NEG]: null,
    'src/add.js': null,
    'src/neg.js': null,
    'src/index.js': source,
    ...witnessed(FEE, `import * as shop from '../src/index.js';\n${tests}`, subject),
    ...more,
  });

describe.each(RECENT_SUBJECTS)('$title', (subject) => {
  test.skipIf(!subject.usable)(
    'each verdict is what the mutant gets on disk, also for a value that a later test reuses',
    async () => {
      const source = `const BASE = 2 + 3;\nlet kept;\nexport const rate = () => (kept ??= 3 * 4);\nexport const fee = (n) => (n - 0) && BASE;\nexport const unused = (n) => n % 2;\n`;
      const tests = `test('computes', () => { shop.rate(); assert.equal(shop.fee(1), 5); });\ntest('reuses', () => { assert.equal(shop.rate(), 12); });`;
      const project = feeShop(source, tests, only('arithmetic'), subject);
      const answer = await mutated(project);
      expect(statesOf(answer)).toEqual([
        '2 - 3: killed',
        '3 / 4: killed',
        'n + 0: survived',
        'n * 2: not-reached',
      ]);
      // Each of the two kinds of verdict is confirmed with all its mutants at once, or with the subtlest.
      const onDisk = async (...chosen: number[]): Promise<boolean> => {
        const edit = (
          text: string,
          { line, column, old, new: code }: MutateAnswer['mutants'][number],
        ): string => {
          const at = new Lines(text).offsetOf(line, column);
          return text.slice(0, at) + code + text.slice(at + old.length);
        };
        project.write({ 'src/index.js': chosen.map((at) => answer.mutants[at]!).reduce(edit, source) });
        return (await subject.plainRun(project)).some(({ state }) => state === 'failed');
      };
      expect([await onDisk(1), await onDisk(2, 3)]).toEqual([true, false]);
    },
  );
});

test('a mutant that loops or exits, a red test and a file that does not parse cost only what they touch', async () => {
  const source = `export function count() { let n = 0; while (n !== 2) n = n + 1; return n; }
export function leave(n) { if (n - 1) process.exit(0); }
export const red = (n) => n * 1;`;
  const tests = `test('counts', () => { shop.count(); });\ntest('stays', () => { shop.leave(1); });\ntest('red', () => { assert.equal(shop.red(1), 2); });`;
  const answer = await mutated(
    feeShop(source, tests, { ...only('arithmetic'), 'src/broken.js': 'a +' }, subjectOf('vitest4')),
  );
  expect(statesOf(answer)).toEqual(['n - 1: timeout', 'n + 1: killed', 'n / 1: error']);
  expect(answer).toMatchObject({
    exit: 1,
    score: null,
    red: [{ name: ['red'] }],
    skipped: [{ file: 'src/broken.js', reasonCode: 'unparsable' }],
  });
});

test('a transformer that is slow to start in a new process makes no mutant endless', async () => {
  const project = createProject(
    {
      ...only('arithmetic'),
      'package.json': { scripts: { test: 'jest' }, jest: { transform: { '\\.js$': 'slow' } } },
      'node_modules/slow/index.js': `let ms = 5_500;
exports.process = (code) => ({ code });
exports.getCacheKey = (code) => { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms); ms = 0; return code; };`,
      'src/leave.js': "exports.leave = (n) => { if (n - 1) process.kill(process.pid, 'SIGKILL'); };",
      // It starts the transformer before the file that reaches the mutant is timed.
      'test/a.test.js': "test('first', () => {});",
      'test/b.test.js': "test('stays', () => { require('../src/leave').leave(1); });",
    },
    { runner: 'jest30' },
  );
  expect(statesOf(await mutated(project, '--jobs', '1'))).toEqual(['n + 1: killed']);
});

test('a passing mutant of a file that another program read is no survivor, and a budget says what is left', async () => {
  const tests = `import { execFileSync } from 'node:child_process';\ntest('spawns', () => { shop.f(1); execFileSync('git', ['hash-object', 'src/index.js']); });`;
  const project = feeShop('export const f = (n) => n + 1;', tests, only('arithmetic'));
  expect(await mutated(project, '--budget', '0')).toMatchObject({
    exit: 0,
    left: 1,
    mutants: [{ state: 'error' }],
  });
  expect(await mutated(project)).toMatchObject({
    left: 0,
    mutants: [{ state: 'error', reasonCode: 'ran-unmutated' }],
  });
});

test('a program that may read any source also keeps a later call from saying that a file is not reached', async () => {
  const tests = `import { execSync } from 'node:child_process';\ntest('shows', () => { execSync('git hash-object src/index.js'); });`;
  const project = feeShop('export const one = 0 + 1;', tests, {
    ...only('arithmetic'),
    'src/other.js': 'export const two = 1 + 1;',
  });
  await mutated(project, 'src/index.js');
  expect((await mutated(project, 'src/other.js')).mutants).toMatchObject([{ undecided: 'ran-unmutated' }]);
});

test('code whose own tests Redproof cannot run is never called unreached', async () => {
  const project = feeShop('export const f = (n) => n + 1;', "test('loads', () => {});", {
    ...only('arithmetic'),
    'legacy/package.json': { scripts: { test: 'ava' } },
    'legacy/index.js': 'exports.g = (n) => n * 2;',
  });
  expect(statesOf(await mutated(project))).toEqual(['n / 2: error', 'n - 1: not-reached']);
});

test('verdicts are stored, an edit redoes only what it could affect, and accept writes what was chosen', async () => {
  const project = shopOf(NODE_TEST, only('arithmetic', 'unary'));
  const [add, neg] = (await mutated(project)).mutants;
  executed(project);
  expect([(await mutated(project)).counts.killed, executed(project)]).toEqual([2, []]);
  replace(project, NEG, 'assert.equal(neg(1), -1)', 'assert.ok(neg(1))');
  expect(await mutated(project, '--fail-on', 'survived')).toMatchObject({
    exit: 1,
    mutants: [{ state: 'killed' }, { id: neg!.id, state: 'survived', missing: 'assertion' }],
  });
  expect(new Set(executed(project))).toEqual(new Set([NEG]));

  expect(await project.json('accept', add!.id, neg!.id)).toMatchObject({ exit: 3, code: 'needs-test' });
  expect(await project.json('defects')).toMatchObject({ code: 'no-definitions' });
  await project.run('accept', add!.id);
  await project.run('accept', neg!.id, '--test', 'negates');
  expect(await project.json('prove')).toMatchObject({
    defects: [{ state: 'detected' }, { state: 'survived' }],
  });
  await project.run('accept', neg!.id, '--equivalent', '--reason', 'The sign is not used');
  expect((await mutated(project)).mutants[1]).toMatchObject({
    state: 'ignored',
    reason: 'The sign is not used',
  });

  const schema = JSON.parse(
    readFileSync(
      createRequire(import.meta.url).resolve(
        'mutation-testing-report-schema/mutation-testing-report-schema.json',
      ),
      'utf8',
    ),
  ) as object;
  const exported = JSON.parse((await project.run('mutate', '--format', 'mutation-report')).stdout) as {
    files: object;
  };
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(schema);
  expect([Object.keys(exported.files), isValid(exported) || isValid.errors]).toEqual([
    ['src/add.js', 'src/neg.js'],
    true,
  ]);
});

test('shards in checkouts at different paths merge into the whole, and no other set does', async () => {
  const project = shopOf(NODE_TEST, only('arithmetic', 'unary', 'block'));
  cpSync(project.root, join(project.scratch, 'elsewhere/copy'), { recursive: true });
  for (const command of ['run', 'mutate']) {
    await project.run(command, '--shard', '1/2', '--out', `../${command}1.json`);
    await project.start([command, '--shard', '2/2', '--out', `../../${command}2.json`], '../elsewhere/copy')
      .ended;
  }
  expect(await project.json('merge', '../run1.json', '../run2.json')).toMatchObject({
    passing: true,
    filtered: false,
    executed: 2,
    counts: { files: 2 },
  });
  expect(statesOf(await project.json<MutateAnswer>('merge', '../mutate2.json', '../mutate1.json'))).toEqual(
    statesOf(await mutated(project)),
  );
  const refusal = async (...files: string[]): Promise<unknown> =>
    (await project.json('merge', ...files.map((file) => `../${file}.json`))).code;
  expect([
    await refusal('run1'),
    await refusal('run1', 'run1'),
    await refusal('run1', 'mutate2'),
    await refusal('none'),
  ]).toEqual(['missing-shard', 'repeated-shard', 'mismatched-shard', 'bad-shard']);

  // The state folder holds no absolute path, so a copy of it serves another checkout.
  await project.run('run');
  cpSync(project.root, join(project.scratch, 'restored'), { recursive: true });
  expect(JSON.parse((await project.start(['run', '--json'], '../restored').ended).stdout)).toMatchObject({
    passing: true,
    executed: 0,
  });
});

test('a bare redproof checks the change, leaves out what has nothing to do, and stops at red tests', async () => {
  const project = shopOf();
  const checked = (): Promise<CheckAnswer & { exit: number | null }> => project.json<CheckAnswer>();
  expect(await checked()).toMatchObject({
    exit: 0,
    command: 'check',
    run: { passing: true },
    prove: null,
    verify: null,
    mutate: null,
  });
  project.git('switch', '--quiet', '--create', 'fix');
  replace(project, ADD, 'add(1, 2), 3', `add('1', 2), 3`);
  project.commit('Test text');
  expect(await checked()).toMatchObject({
    exit: 1,
    verify: null,
    reasons: { verify: 'The tests do not pass.' },
  });
  replace(project, 'src/add.js', 'a + b', '+a + b');
  const { exit, verify, mutate } = await checked();
  expect([exit, verify?.verdict, statesOf(mutate!)]).toEqual([0, 'caught', ['+a - b: killed', '-a: killed']]);
});
