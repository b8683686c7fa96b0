import { expect, test } from 'vitest';
import type { DefectsAnswer, ProveAnswer } from '../../src/index.ts';
import { ADD, MINUS, NEG, replace, shopOf } from '../support/shop.ts';
import { NODE_TEST } from '../support/subjects.ts';

const FILE = 'a.defects.json';
const SAME = {
  id: 'same',
  defect: 'It keeps the sign',
  test: { file: NEG, name: 'negates' },
  mutation: { file: 'src/neg.js', old: '-a', new: 'a' },
};

test('repair follows a moved function and a moved, renamed test, and leaves what is not detected', async () => {
  const saved = `\uFEFF{\r\n  // mine\r\n  "defects": [\r\n    ${JSON.stringify(MINUS)},\r\n    ${JSON.stringify(SAME)}\r\n  ]\r\n}\r\n`;
  const project = shopOf(NODE_TEST, { [FILE]: saved });
  project.commit('Reshape', {
    'src/add.js': `export * from './sum.js';`,
    'src/sum.js': 'export function add(left, right) { return left\n  + right }',
    'src/neg.js': 'export function neg(x) { return -x; }',
    [ADD]: null,
    'test/sum.test.js': project.read(ADD).replace(`'adds'`, `'sums two'`),
  });
  replace(project, NEG, 'assert.equal(neg(1), -1)', 'assert.ok(neg(1))');
  const answer = await project.json<DefectsAnswer>('defects', '--repair');
  expect(answer).toMatchObject({
    exit: 1,
    repairs: [
      {
        id: 'minus',
        repaired: true,
        after: { test: { file: 'test/sum.test.js', name: ['sums two'] }, mutation: [{ file: 'src/sum.js' }] },
      },
      { id: 'same', repaired: false, reason: expect.stringContaining('survived') },
    ],
    defects: [{ state: 'detected', freshness: 'current' }, { state: 'anchor-missing' }],
  });
  expect(project.read(FILE)).toMatch(/^\uFEFF\{\r\n {2}\/\/ mine\r\n[^]*left - right/);
  expect(project.read(FILE)).toContain(JSON.stringify(SAME));
});

test('the gaps close as tried defects are saved, and only a detected one is', async () => {
  const project = shopOf(NODE_TEST, {
    'src/neg.js': 'export function neg(a) {\n  if (a === 0) return 0;\n  return a > 0 ? -a : 1;\n}\n',
  });
  const gaps = async (): Promise<string[]> => {
    const { tests = [], code = [] } = (await project.json<DefectsAnswer>('defects', '--gaps')).unproven ?? {};
    return [
      ...tests.map(({ name }) => name.join()),
      ...code.map((one) => `${one.kind} ${one.function}:${one.line}`),
    ];
  };
  expect(await gaps()).toEqual(['adds', 'negates', 'function add:1', 'function neg:1', 'branch neg:3']);

  const harmless = { ...SAME, mutation: { file: 'src/neg.js', old: 'a > 0', new: 'a >= 0' } };
  const tried = async (...flags: string[]): Promise<ProveAnswer> => {
    const { child, ended } = project.start(['prove', '--try', '-', '--json', ...flags]);
    child.stdin.end(JSON.stringify({ defects: [MINUS, harmless] }));
    return JSON.parse((await ended).stdout) as ProveAnswer;
  };
  const before = project.snapshot();
  expect(await tried()).toMatchObject({ defects: [{ state: 'detected' }, { state: 'survived' }] });
  expect(project.snapshot()).toEqual(before);
  expect((await tried('--save')).saved).toEqual([
    { id: 'minus', file: 'test/add.defects.json', added: true },
  ]);
  expect(await project.json('prove')).toMatchObject({ verified: true, total: 1 });
  expect(await gaps()).toEqual(['negates', 'function neg:1', 'branch neg:3']);
});

test('repair moves no defect to code or a test that was already there', async () => {
  const twin = 'export function both(a, b) {\n  return a + b;\n}\n';
  const project = shopOf(NODE_TEST, { [FILE]: { defects: [MINUS, SAME] }, 'src/both.js': twin });
  const [adds, negates] = [project.read(ADD), project.read(NEG)];
  project.commit('Add twins', {
    'src/add.js': project.read('src/add.js') + twin.replace('a + b', 'b + a').replace('a, b', 'b, a'),
    [ADD]: `${adds}\nimport * as all from '../src/add.js';\nimport { both } from '../src/both.js';`.replace(
      'assert.equal(',
      'assert.equal(all.both(1, 2) + both(1, 2), 6); assert.equal(',
    ),
    'test/smoke.test.js': negates.replace('negates', 'smoke'),
  });
  replace(project, 'src/add.js', 'a + b', 'a - -b');
  project.write({ [NEG]: null, 'src/both.js': `${twin}// Sums.` });
  replace(project, 'test/smoke.test.js', `test('smoke'`, `// A first look.\ntest('smoke'`);
  const { repairs } = await project.json<DefectsAnswer>('defects', '--repair');
  expect(repairs).toMatchObject([{ repaired: false }, { repaired: false }]);
});
