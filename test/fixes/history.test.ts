import { expect, test } from 'vitest';
import { rateOf } from '../../src/fixes/audit/tally.ts';
import { readsAsFix, sampleOf } from '../../src/fixes/audit/history.ts';
import type { AuditAnswer, ProveAnswer, VerifyAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import { createProject, type Project } from '../support/project.ts';
import { executed, witnessed } from '../support/shop.ts';
import { NODE_TEST } from '../support/subjects.ts';
import { fixedShop, STRONG as STRONG_IN_SHOP, testFile } from './shop.ts';

const fee = (sign: string): string => `export function fee(items) {\n  return items ${sign} 10 ? 0 : 5;\n}\n`;
const feeTest = (name: string, body: string): Files =>
  witnessed(`test/${name}.test.js`, `import * as shop from '../src/${name}.js';\n${body}`);
const STRONG = `test('strong', () => { assert.equal(shop.fee(10), 5); });`;
const WEAK = `test('weak', () => { assert.equal(typeof shop.fee(10), 'number'); });`;
const shop = (files: Files): Project => createProject({ ...NODE_TEST.files, ...files }, { runner: null });

test('each hunk is held by any test that reaches it, or is loose; and the fix is saved once', async () => {
  const rest = (tax: number, tip: string): string =>
    `\n// Rates.\nexport function tax() {\n  return ${tax};\n}\n\n// Tips.\nexport function tip() {\n  return ${tip};\n}\n`;
  const project = shop({
    'src/a.js': fee('>=') + rest(1, '1'),
    'src/rate.json': '1\n',
    ...witnessed(
      'test/old.test.js',
      `import { tax } from '../src/a.js';\ntest('taxes', () => { assert.equal(tax() + Number(fs.readFileSync('src/rate.json')), 4); });`,
    ),
  });
  project.commit('fix: three things', {
    'src/a.js':
      fee('>') + rest(2, 'extra()').replace('Rates', 'Taxes') + 'export function extra() {\n  return 2;\n}\n',
    'src/rate.json': '2\n',
    ...feeTest('a', STRONG),
  });
  const before = project.snapshot();
  const { hunks, exit } = await project.json<VerifyAnswer>('verify', '--fail-on', 'loose');
  expect(
    hunks?.map(({ file, line, state, test: by }) =>
      `${file}:${line} ${state} ${by?.name.join() ?? ''}`.trim(),
    ),
  ).toEqual([
    'src/a.js:2 held strong',
    'src/a.js:7 held taxes',
    'src/a.js:12 loose',
    'src/a.js:14 loose',
    'src/rate.json:1 held taxes',
  ]);
  expect([exit, project.snapshot()]).toEqual([1, before]);

  expect(await project.json('verify', 'HEAD', '--save')).toMatchObject({
    save: { saved: true, added: true, id: 'three-things' },
  });
  expect((await project.json<ProveAnswer>('prove')).verified).toBe(true);
  expect(await project.json('verify', 'HEAD', '--save')).toMatchObject({ save: { added: false } });
});

test('a hunk is not loose while a test that may reach it never got its turn', async () => {
  const project = fixedShop(
    {},
    {
      'test/fee.test.js': testFile(
        "test('exits', () => { process.kill(process.pid, 'SIGKILL'); });",
        STRONG_IN_SHOP,
      ),
    },
  );
  expect(await project.json('verify', '--hunks')).toMatchObject({ hunks: [{ state: 'unknown' }] });
});

test('a blind change says why each of its tests passes anyway, and saves nothing', async () => {
  const project = shop({ 'src/a.js': `${fee('>=')}export const other = () => 1;\n` });
  project.commit('fix: the fee', {
    'src/a.js': `${fee('>')}export const other = () => 1;\n`,
    ...feeTest(
      'a',
      `${WEAK}\ntest('elsewhere', () => { assert.equal(shop.other(), 1); });\ntest('empty', () => { shop.fee(1); });\ntest('exact', () => { assert.equal(shop.fee(1), 5); });`,
    ),
  });
  const { verdict, tests, save } = await project.json<VerifyAnswer>('verify', '--save');
  expect([verdict, save?.saved]).toEqual(['blind', false]);
  expect(tests.map(({ notes }) => notes?.map(({ code, weak }) => weak?.join() ?? code))).toEqual([
    ['type'],
    ['not-reached'],
    ['none'],
    [],
  ]);
});

test('a changed test also counts in a time zone that the script sets for other files', async () => {
  const scripts = { test: 'TZ=Asia/Tokyo node --test test/zone.test.js && TZ=UTC node --test' };
  const project = shop({
    'package.json': { type: 'module', scripts },
    'test/zone.test.js': '',
    'src/a.js': 'export const hour = () => new Date(0).getHours();',
  });
  project.commit('fix: the hour', {
    'src/a.js': 'export const hour = () => new Date(0).getUTCHours();',
    ...feeTest('a', `test('hour', () => { assert.equal(shop.hour(), 0); });`),
  });
  expect(await project.json('verify')).toMatchObject({
    verdict: 'caught',
    tests: [{ launch: expect.stringContaining('Asia/Tokyo') }],
  });
});

test('an audit tells open gaps from repaired ones, resumes, merges its shards, and keeps a subject as text', async () => {
  const names = ['caught', 'open', 'repaired'];
  const project = shop(Object.fromEntries(names.map((name) => [`src/${name}.js`, fee('>=')])));
  const shas = names.map((name) =>
    project.commit(`=fix: ${name} @someone`, {
      [`src/${name}.js`]: fee('>'),
      ...feeTest(name, name === 'caught' ? STRONG : WEAK),
    }),
  );
  project.commit('test: fix the weak one', feeTest('repaired', STRONG));
  const before = project.snapshot();

  await project.run('audit', '--sample', '1');
  const drawn = new Set(executed(project));
  const audited = await project.json<AuditAnswer>('audit');
  expect(audited.commits.map(({ sha, verdict, today }) => [sha, verdict, today]).toReversed()).toEqual([
    [shas[0], 'caught', undefined],
    [shas[1], 'blind', 'open'],
    [shas[2], 'blind', 'repaired'],
  ]);
  expect(audited).toMatchObject({
    sizes: { history: 5, candidates: 3, sample: 3 },
    rates: { assertions: { caught: 1, of: 3 } },
    smallSample: true,
  });
  expect(executed(project).filter((file) => drawn.has(file))).toEqual([]);

  expect((await project.run('audit', '--format', 'csv')).stdout).toContain(`,'=fix: open @someone,blind,`);
  const { stdout: issues } = await project.run('audit', '--issues');
  expect([issues.match(/^# /gm)?.length, issues.includes(shas[1]!), issues.includes('@someone')]).toEqual([
    1,
    true,
    false,
  ]);
  for (const part of [1, 2]) await project.run('audit', '--shard', `${part}/2`, '--out', `../${part}.json`);
  expect(await project.json('merge', '../1.json', '../2.json')).toMatchObject({
    merged: 'audit',
    byCommit: audited.byCommit,
    rates: audited.rates,
  });
  expect(await project.json('audit', '--since', 'whenever')).toMatchObject({ exit: 2 });
  expect(await project.json('audit', '--since', '2999-01-01')).toMatchObject({ exit: 0, commits: [] });
  expect(project.snapshot()).toEqual(before);
});

test('subjects that read as a fix leave out fixes of tests, unless those are asked for', () => {
  const fixes = ['fix(url): keep the hash', 'Fixed a crash', 'hotfix for the bug in retry'];
  const others = [
    'feat: fixtures',
    'fix(test): wait longer',
    'fix: flaky test',
    'test: fix timeout',
    'Add a prefix',
    'docs: fix typo',
  ];
  expect([...fixes, ...others].filter((subject) => readsAsFix(subject))).toEqual(fixes);
  expect(others.filter((subject) => readsAsFix(subject, true))).toEqual(others.slice(1, 4));
});

test('a draw depends on the seed alone, and an interval is Wilson’s', () => {
  const commits = Array.from({ length: 40 }, (_, at) => ({ sha: String(at), date: '', subject: '' }));
  expect(sampleOf(commits, 5, 1)).toEqual(sampleOf(commits.toReversed(), 5, 1).toReversed());
  expect(sampleOf(commits, 5, 1)).not.toEqual(sampleOf(commits, 5, 2));
  expect(rateOf(8, 2).interval?.map((bound) => bound.toFixed(3))).toEqual(['0.490', '0.943']);
  expect(rateOf(0, 0)).toEqual({ caught: 0, of: 0, rate: null, interval: null });
});
