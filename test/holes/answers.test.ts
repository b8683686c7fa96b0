import { describe, expect, test } from 'vitest';
import type { CheckAnswer, RunAnswer } from '../../src/index.ts';
import { usable, VITESTS } from '../support/installs.ts';
import type { Project } from '../support/project.ts';
import { ADD, MINUS, replace, shopOf, witnessed } from '../support/shop.ts';
import { NODE_TEST, subjectOf } from '../support/subjects.ts';

const E2E = 'e2e/door.e2e-spec.js';
const scripted = (scripts: Record<string, string>): object => ({ type: 'module', scripts });

/** The exit code, then the kind of each problem. */
async function outcome(project: Project, ...args: string[]): Promise<string> {
  const { exit, problems = [], code } = await project.json<Partial<RunAnswer> & { code?: string }>(...args);
  return [exit, code, ...problems.map(({ kind }) => kind)].filter((word) => word !== undefined).join(' ');
}

test('a suite behind a second script is named in each answer, and the setting in the answer adds it', async () => {
  const project = shopOf(NODE_TEST, {
    'package.json': scripted({ test: 'node --test', 'test:e2e': `node --test ${E2E}` }),
    '.gitignore': 'dist\n',
    'dist/copy.spec.js': '',
    'src/api-spec.js': '',
    ...witnessed(ADD, `import '../src/api-spec.js'; test('loads', () => {});`),
    ...witnessed(E2E, `test('opens', () => assert.fail());`),
  });
  const answer = await project.json<RunAnswer>('run');
  expect(answer).toMatchObject({ exit: 0, notCollected: [E2E], notFollowed: [{ script: 'test:e2e' }] });
  expect((await project.run('check')).stdout.split('\n')[0]).toBe(
    'The tests pass. This leaves out 1 test file that no workspace collects, and 1 test script that was not followed.',
  );
  expect((await project.run('summary', '--format', 'markdown')).stdout).toContain('door.e2e');
  expect(await outcome(project, 'doctor')).toBe('0 not-collected not-followed');
  expect(await outcome(project, 'run', ADD, E2E)).toBe('1 no-tests');

  project.write({ 'redproof.json': `{ ${/"workspaces": .*/.exec(answer.warnings[1]!.next)![0]} }` });
  expect(await project.json('run')).toMatchObject({
    exit: 1,
    counts: { files: 3 },
    failures: [{ file: E2E }],
    warnings: [],
  });
});

test('a path, workspace or filter that leaves nothing to look at does not exit with 0', async () => {
  const project = shopOf(NODE_TEST, {
    'src/unused.js': '',
    'test/helper.js': 'export const one = 1;',
    'examples/a/package.json': scripted({ test: 'node --test' }),
    'a.defects.json': { defects: [MINUS] },
  });
  expect(await outcome(project, 'run', 'src/add.js', 'src/unused.js')).toBe('1 no-tests');
  expect(await outcome(project, 'run', 'src')).toBe('0');
  expect(await outcome(project, 'run', 'test/helper.js')).toBe('1 no-tests');
  expect(await outcome(project, 'run', '--failed')).toBe('0');
  expect(await outcome(project, 'run', '--workspace', 'examples/a')).toBe('1 no-tests');
  expect(await outcome(project, 'prove', '--workspace', 'examples/a')).toBe('1');
  expect(await outcome(project, 'defects', '--check', '--workspace', 'examples/a')).toBe('1');
  expect(await outcome(project, 'mutate', 'test')).toBe('1');
});

test('a script under which no test ran gates, whole or in shards', async () => {
  const project = shopOf();
  const under = (line: string, ...args: string[]): Promise<string> => {
    project.write({ 'package.json': scripted({ test: line }) });
    return outcome(project, 'run', ...args);
  };
  expect(await under('node --test src')).toBe('1 no-tests');
  expect(await under(`node --test ${ADD} test/gone.test.js`)).toBe('1 no-tests');
  expect(await under('node --test --test-nonsense')).toBe('3 unknown-option');
  const filtered = 'node --test --test-name-pattern nothing';
  expect(await under(filtered, '--shard', '1/2', '--out', '../1.json')).toBe('0');
  await project.start(['run', '--shard', '2/2', '--out', '../2.json', '--state-dir', '../state']).ended;
  expect(await outcome(project, 'merge', '../1.json', '../2.json')).toBe('1 no-tests');
  expect(await under(filtered)).toBe('1 no-tests');
});

describe.each(VITESTS)('on %s', (title) => {
  test.skipIf(!usable(title))(
    'type tests gate and do not stop check, and an unknown option is refused',
    async () => {
      const project = shopOf(subjectOf(title), {
        'package.json': scripted({ test: 'vitest run --typecheck', dev: 'vitest' }),
        'test/neg.test.js': null,
      });
      expect(await outcome(project, 'run')).toBe('0');
      project.commit('Test the types', { 'test/add.test-d.ts': '' });
      expect(await project.json('summary')).toMatchObject({ passing: false });
      replace(project, 'src/neg.js', '-a', '0 - a');
      expect(await project.json<CheckAnswer>('check')).toMatchObject({
        exit: 1,
        run: {
          counts: { states: { passed: 1 } },
          problems: [{ kind: 'type-tests', file: 'test/add.test-d.ts' }],
        },
        verify: { verdict: 'skipped' },
        mutate: { counts: { error: 0 }, score: 0 },
      });
      project.write({ 'redproof.json': { skip: ['**/*.test-d.ts'] } });
      expect(await project.json<CheckAnswer>('check')).toMatchObject({
        run: { problems: [], notFollowed: [], skippedSuites: ['**/*.test-d.ts'] },
        mutate: { problems: [] },
      });
      project.write({ 'package.json': scripted({ test: 'vitest run --nonsense add' }) });
      expect(await project.json('run')).toMatchObject({
        exit: 3,
        reason: expect.stringContaining('--nonsense'),
      });
    },
  );
});
