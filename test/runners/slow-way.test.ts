import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openTrusted } from '../../src/experiment/ways.ts';
import type { ProveAnswer, RunAnswer, VerifyAnswer } from '../../src/index.ts';
import type { ErrorFacts, RunFacts } from '../../src/model/facts.ts';
import type { Runner, Session, SessionOptions } from '../../src/runners/contract.ts';
import { jest } from '../../src/runners/jest/index.ts';
import { nodeTest } from '../../src/runners/node-test/index.ts';
import { definition, edit } from '../support/definitions.ts';
import { outcomesOf, PATIENT } from '../support/facts.ts';
import { createProject, type Project } from '../support/project.ts';
import { engineOn } from '../support/subjects.ts';

const JEST = {
  label: 'Jest 27',
  manifest: { scripts: { test: 'jest' }, jest: { transform: {} } },
  head: `const { fee } = require('../src/fee.js');`,
  source: (body: string) => `const fs = require('fs');\nexports.fee = (items) => ${body};\n`,
};
const VERSIONS = [
  JEST,
  {
    label: 'Vitest 2',
    manifest: { type: 'module', scripts: { test: 'vitest run' } },
    head: `import { beforeEach, describe, expect, test } from 'vitest'; import { fee } from '../src/fee.js';`,
    source: (body: string) => `import fs from 'node:fs';\nexport const fee = (items) => ${body};\n`,
  },
];
const TESTS = `
test('charges', () => { expect(fee(1)).toBe(5); });
test('throws', () => { fee(-1); });
test('idles', () => {});
describe('suite', () => {
  beforeEach(() => { expect(fee(1)).toBe(5); });
  test('hooked', () => {});
});`;

describe.each(VERSIONS)('$label', ({ label, manifest, head, source }) => {
  test('gets each verdict the slow way, under the guard, and the answers say so', async () => {
    const project = createProject(
      { 'package.json': manifest, 'kept.txt': '', 'src/fee.js': source('(items < 0 ? null.x : 0)') },
      { runner: 'old' },
    );
    const by = (name: string): object => ({ test: { file: 'test/fee.test.js', name } });
    project.commit('Fix the fee', {
      'src/fee.js': source('items * 5'),
      'test/fee.test.js': head + TESTS,
      'test/fee.defects.json': {
        defects: [
          definition('detected', { mutation: edit('* 5', '* 6') }),
          definition('destructive', { mutation: edit('items * 5', `fs.rmSync('kept.txt')`) }),
          definition('unreached', { mutation: edit('* 5', '* 7'), ...by('idles') }),
        ],
      },
    });
    const before = project.snapshot();
    const slowWay = expect.stringContaining(`the slow way, because ${label.replace(/ on .*/, '')}`);
    const warnings = [{ kind: 'slow-way', reason: slowWay }];

    expect(await project.json<RunAnswer>('run')).toMatchObject({ passing: true, executed: 1, warnings });
    expect(await project.json<RunAnswer>('run')).toMatchObject({ passing: true, executed: 0, warnings });
    const proven = await project.json<ProveAnswer>('prove');
    expect(proven.warnings).toMatchObject(warnings);
    expect(Object.fromEntries(proven.defects.map(({ id, reasonCode }) => [id, reasonCode]))).toEqual({
      detected: 'assertion',
      destructive: 'blocked',
      unreached: 'not-reached',
    });
    const verified = await project.json<VerifyAnswer>('verify');
    expect(verified.reason).toEqual(slowWay);
    expect(verified.tests.map(({ name, reasonCode }) => `${name.at(-1)} ${reasonCode}`)).toEqual([
      'charges assertion',
      'throws exception',
      'hooked base-hook-failed',
      'idles passes-on-both',
    ]);
    expect(project.snapshot()).toEqual(before);

    project.write({ 'src/fee.js': source('items * 4') });
    expect(await project.json<RunAnswer>('run')).toMatchObject({ passing: false, executed: 1 });
  });
});

function optionsFor(project: Project, runner: Runner): SessionOptions {
  const launch = { args: [], env: {}, nodeOptions: [] };
  return {
    root: project.root,
    workspace: { name: '.', runner: runner.name, launches: [launch], configOnly: false },
    launch,
    // No remembered agreement holds for an install with these contents.
    install: { ...runner.install(project.root), contents: () => [join(project.root, 'package.json')] },
    env: project.env,
    record: false,
    limitMs: PATIENT.stepMs,
    signal: new AbortController().signal,
  };
}

async function outcomesIn(session: Session | undefined): Promise<Record<string, string>> {
  const file = session?.testFiles[0];
  if (!session || !file) throw new Error('There is no test file to run.');
  onTestFinished(() => session.close());
  return outcomesOf(await session.worker().run({ file, variant: [], limit: PATIENT }));
}

test('jasmine2, the default of Jest 26, is read like jest-circus', async () => {
  const manifest = { ...JEST.manifest, jest: { transform: {}, testRunner: 'jest-jasmine2' } };
  const files = {
    'src/fee.js': JEST.source('(items < 0 ? null.x : 0)'),
    'test/a.test.js': JEST.head + TESTS,
  };
  const project = createProject({ 'package.json': manifest, ...files }, { runner: 'old' });
  expect(
    await outcomesIn(
      await engineOn(project)
        .targets('test/a.test.js')
        .then(([target]) => target?.session),
    ),
  ).toEqual({
    charges: 'assertion',
    throws: 'exception',
    idles: 'passed',
    'suite > hooked': 'hook-failed',
  });
});

test('a version that is too old for the slow way is read through its report', async () => {
  const files = {
    'src/fee.js': JEST.source('(items < 0 ? null.x : 0)'),
    'test/a.test.js': JEST.head + TESTS,
  };
  const project = createProject({ 'package.json': JEST.manifest, ...files }, { runner: 'old' });
  const options = optionsFor(project, jest);
  options.install.needs = 'Jest 99';
  await expect(openTrusted(jest, options, false)).rejects.toMatchObject({ code: 'unsupported-version' });
  expect(await outcomesIn(await openTrusted(jest, options, true))).toEqual({
    charges: 'assertion',
    throws: 'unknown',
    idles: 'passed',
    'suite > hooked': 'hook-failed',
  });
});

describe('an install whose canaries disagree', () => {
  const open = (distort: (facts: RunFacts) => RunFacts): Promise<Session> => {
    const project = createProject(
      {
        'package.json': { type: 'module' },
        'a.test.js': `import assert from 'node:assert'; import test from 'node:test';
test('asserts', () => assert.equal(1, 2)); test('throws', () => null.x); test('passes', () => {});`,
      },
      { runner: null },
    );
    const distorted: Runner['open'] = async (options) => {
      const session = await nodeTest.open(options);
      const worker: Session['worker'] = () => {
        const inner = session.worker();
        return { run: async (request) => distort(await inner.run(request)), close: () => inner.close() };
      };
      return { ...session, worker };
    };
    return openTrusted({ ...nodeTest, open: distorted }, optionsFor(project, nodeTest), false);
  };
  const withKind = (facts: RunFacts, kind: ErrorFacts['kind']): RunFacts => ({
    ...facts,
    tests: facts.tests.map((one) => ({ ...one, errors: one.errors.map((error) => ({ ...error, kind })) })),
  });

  test('counts no failure as an assertion if an exception can look like one', async () => {
    const session = await open((facts) => withKind(facts, 'matcher'));
    expect(session.slowWay).toMatchObject({ cause: { code: 'canary-disagreed' }, unread: 'all' });
    expect(await outcomesIn(session)).toEqual({ asserts: 'unknown', throws: 'unknown', passes: 'passed' });
  });

  test('is refused if a mutation is not applied', async () => {
    await expect(open((facts) => ({ ...facts, applied: [] }))).rejects.toMatchObject({
      code: 'canary-disagreed',
    });
  });
});
