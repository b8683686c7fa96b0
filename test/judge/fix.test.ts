import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  EVIDENCE,
  judgeFix,
  TEST_VERDICTS,
  readOldRun,
  type FixFacts,
  type OldCode,
  type Reading,
} from '../../src/judge/fix.ts';
import type { Outcome } from '../../src/judge/outcome.ts';
import { judgeChange, type ChangeFacts } from '../../src/judge/change.ts';
import type { VerifiedTest } from '../../src/fixes/result.ts';
import type { RunFacts } from '../../src/model/facts.ts';
import { errorIn, failing, RULES, runOf, SOURCE, TEST_FILE } from '../support/runs.ts';

const PASSED = { kind: 'passed' } as const;
const ASSERTION: Reading = { kind: 'failed', evidence: 'assertion' };
const HANG: Reading = { kind: 'failed', evidence: 'hang' };
const HOOK: Reading = { kind: 'doubt', doubt: 'base-hook-failed' };
const CATCH: FixFacts = { fix: [PASSED, PASSED], base: [ASSERTION, ASSERTION], bridge: [], bridged: false };

test.each<[string, string, Partial<FixFacts>]>([
  ['caught', 'assertion', {}],
  ['caught', 'hang', { base: [ASSERTION, HANG] }],
  ['caught', 'assertion', { bridged: true, base: [PASSED], bridge: [ASSERTION, ASSERTION] }],
  ['non-discriminating', 'passes-on-both', { base: [PASSED] }],
  ['flaky', 'flaky-on-base', { base: [ASSERTION, PASSED] }],
  ['flaky', 'flaky-on-fix', { fix: [PASSED, { kind: 'assertion' }] }],
  ['skipped', 'skipped', { fix: [{ kind: 'skipped' }] }],
  ['inconclusive', 'red-on-fix', { fix: [{ kind: 'assertion' }] }],
  ['inconclusive', 'base-unclear', { base: [ASSERTION] }],
  ['inconclusive', 'base-hook-failed', { base: [ASSERTION, HOOK] }],
  ['inconclusive', 'passes-on-bridge', { bridged: true, bridge: [PASSED] }],
  ['inconclusive', 'passes-on-bridge', { bridge: [PASSED] }],
  ['inconclusive', 'needs-stopped-test', { withoutStopped: { kind: 'assertion' } }],
  ['inconclusive', 'identity-unproven', { base: [PASSED], identityDoubt: 'src/a.js' }],
  ['inconclusive', 'not-bridgeable', { unbridgeable: 'total' }],
  ['caught', 'assertion', { withoutStopped: PASSED }],
  ['skipped', 'skipped', { fix: [{ kind: 'skipped' }], identityDoubt: 'src/a.js' }],
  ['flaky', 'flaky-on-fix', { fix: [PASSED, { kind: 'skipped' }] }],
  ['inconclusive', 'red-on-fix', { fix: [PASSED, { kind: 'missing' }] }],
  ['inconclusive', 'red-on-fix', { fix: [PASSED, { kind: 'unhandled' }] }],
  ['non-discriminating', 'passes-on-both', { base: [PASSED], bridge: [PASSED] }],
  ['inconclusive', 'not-fetched', { unfetched: { file: 'a.bin', alike: false } }],
  [
    'inconclusive',
    'not-fetched',
    { unfetched: { file: 'a.bin', alike: true }, fix: [{ kind: 'assertion' }] },
  ],
  ['caught', 'assertion', { unfetched: { file: 'a.bin', alike: true } }],
])('is %s for %s (%#)', (verdict, code, facts) => {
  const bridged = facts.bridged ?? code === 'passes-on-bridge';
  expect(judgeFix({ ...CATCH, ...facts }, false)).toMatchObject({ verdict, code, bridged });
});

const THROWN = failing(errorIn(SOURCE, { kind: 'thrown' }));
const timedOut = (durationMs: number): RunFacts =>
  runOf({ state: 'failed', durationMs, errors: [errorIn(TEST_FILE, { kind: 'timeout' })] });

test.each<[string, RunFacts, Partial<OldCode>]>([
  ['assertion', failing(errorIn(TEST_FILE)), {}],
  ['exception', THROWN, {}],
  ['thrown-by-test', failing(errorIn(TEST_FILE, { kind: 'thrown' })), {}],
  ['thrown-by-new-code', THROWN, { isAdded: () => true }],
  ['parameters-altered', THROWN, { alteredFunction: () => 'fee' }],
  ['hang', timedOut(30), {}],
  ['not-quick', timedOut(29), {}],
  ['base-not-loaded', runOf({}, { tests: [], ending: { kind: 'hung', step: 'load' } }), {}],
  ['passed', runOf(), {}],
  ['hang', runOf({ state: 'interrupted', durationMs: 0 }, { ending: { kind: 'hung', step: 'body' } }), {}],
  ['base-not-loaded', runOf({}, { errors: [errorIn(SOURCE, { phase: 'load' })] }), {}],
  ['base-unclear', runOf({ state: 'failed', inverted: true }), {}],
  ['base-unclear', failing(), {}],
  ['base-not-collected', runOf({}, { tests: [] }), {}],
  ['base-skipped', runOf({ state: 'skipped' }), {}],
  ['base-hook-failed', failing(errorIn(TEST_FILE, { phase: 'hook' })), {}],
  ['base-hook-failed', runOf({ state: 'not-run' }, { ending: { kind: 'hung', step: 'hook' } }), {}],
  [
    'base-crashed',
    runOf({ state: 'interrupted' }, { ending: { kind: 'crashed', step: 'body', detail: '' } }),
    {},
  ],
  ['base-unhandled', runOf({}, { errors: [errorIn(SOURCE, { phase: 'unhandled' })] }), {}],
  [
    'base-unclear',
    failing(
      errorIn(SOURCE, { kind: 'thrown', frames: [{ owner: 'package', file: 'p.js', line: 1, column: 1 }] }),
    ),
    {},
  ],
])('reads the old run as %s', (expected, run, code) => {
  const reading = readOldRun(run, runOf().tests[0]!, RULES, {
    isAdded: () => false,
    alteredFunction: () => undefined,
    ...code,
  });
  expect(reading).toMatchObject(
    expected === 'passed'
      ? PASSED
      : EVIDENCE.some((kind) => kind === expected)
        ? { kind: 'failed', evidence: expected }
        : { kind: 'doubt', doubt: expected },
  );
});

test('a verdict carries the error that decided it', () => {
  const [first, second] = [errorIn(TEST_FILE, { message: 'first' }), errorIn(SOURCE, { message: 'second' })];
  const errorOf = (...base: Reading[]) => judgeFix({ ...CATCH, base }, false).error;
  expect([
    errorOf({ ...ASSERTION, error: first }, { ...HANG, error: second }),
    errorOf({ ...ASSERTION, error: first }, PASSED),
  ]).toEqual([second, first]);
});

test('only the parameters of source on the stack put an exception in doubt', () => {
  const frames = [SOURCE, TEST_FILE, 'src/caller.js'].map((file) => ({ ...errorIn(file).frames[0]! }));
  const readingIf = (altered: string) =>
    readOldRun(failing(errorIn(SOURCE, { kind: 'thrown', frames })), runOf().tests[0]!, RULES, {
      isAdded: () => false,
      alteredFunction: ({ file }) => (file === altered ? 'fee' : undefined),
    }).kind;
  expect([TEST_FILE, 'src/caller.js'].map(readingIf)).toEqual(['failed', 'doubt']);
});

test('an error of the compiler is evidence of its own kind', () => {
  const run = failing(errorIn(TEST_FILE, { kind: 'type' }));
  const code = { isAdded: () => false, alteredFunction: () => undefined };
  expect(readOldRun(run, runOf().tests[0]!, RULES, code)).toMatchObject({ kind: 'failed', evidence: 'type' });
});

test('a change of types alone is blind only under type tests', () => {
  const tests = [{ verdict: 'non-discriminating', reasonCode: 'passes-on-both', changed: true }] as const;
  const change = { tests, dependencyChanged: false, sourceChanged: false };
  expect([true, false].map((typesAreTested) => judgeChange({ ...change, typesAreTested }).code)).toEqual([
    'blind',
    'only-types',
  ]);
});

test('a fixture that fails on the old code says nothing', () => {
  const code = { isAdded: () => false, alteredFunction: () => undefined };
  expect(readOldRun(THROWN, runOf({ fixtures: ['db'] }).tests[0]!, RULES, code)).toMatchObject({
    doubt: 'base-hook-failed',
  });
});

test.each<[string, string, string, Partial<ChangeFacts>]>([
  ['caught', 'caught', 'caught', {}],
  ['flaky', 'flaky', 'flaky', {}],
  ['non-discriminating', 'skipped', 'only-docs-or-build', { sourceChanged: false }],
  ['non-discriminating', 'inconclusive', 'role-in-doubt', { sourceChanged: false, roleInDoubt: true }],
])('a change whose test is %s is %s for %s', (ofTest, verdict, code, facts) => {
  const tests = [{ verdict: ofTest as VerifiedTest['verdict'], reasonCode: '', changed: true }];
  expect(judgeChange({ tests, dependencyChanged: false, sourceChanged: true, ...facts })).toEqual({
    verdict,
    code,
  });
});

test('--strict gives its reason', () => {
  expect(judgeFix({ ...CATCH, base: [HANG, HANG] }, true).code).toBe('not-strict');
});

test('--strict keeps only assertions on the exact base', () => {
  const verdictOf = (facts: Partial<FixFacts>): VerifiedTest['verdict'] =>
    judgeFix({ ...CATCH, ...facts }, true).verdict;
  expect(
    [{}, { base: [HANG, HANG] }, { bridged: true, bridge: [ASSERTION, ASSERTION] }].map(verdictOf),
  ).toEqual(['caught', 'inconclusive', 'inconclusive']);
});

test('no facts give a decided verdict that some run contradicts', () => {
  const readings = fc.array(
    fc.constantFrom<Reading>(
      PASSED,
      HOOK,
      ...EVIDENCE.map((evidence) => ({ kind: 'failed', evidence }) as const),
    ),
    { maxLength: 3 },
  );
  const outcomes = fc.constantFrom<Outcome>(
    PASSED,
    PASSED,
    PASSED,
    { kind: 'assertion' },
    { kind: 'skipped' },
  );
  const allFacts = fc.record({
    fix: fc.array(outcomes, { minLength: 1, maxLength: 2 }),
    base: readings,
    bridge: readings,
    bridged: fc.boolean(),
  });
  fc.assert(
    fc.property(allFacts, fc.boolean(), (facts, strict) => {
      const { verdict, evidence, bridged } = judgeFix(facts, strict);
      const kinds = (facts.bridged ? facts.bridge : facts.base).map(({ kind }) => kind).join();
      if (verdict === 'caught') expect(kinds).toMatch(/^failed(,failed)+$/);
      if (verdict === 'caught' && strict) expect([evidence, bridged]).toEqual(['assertion', false]);
      if (verdict === 'non-discriminating')
        expect(`${kinds} ${facts.bridged}`).toMatch(/^passed(,passed)* false$/);
      if (verdict === 'caught' || verdict === 'non-discriminating')
        expect(new Set(facts.fix)).toEqual(new Set([PASSED]));
    }),
    { seed: 3, numRuns: 3_000 },
  );
});

test('what keeps a change from being blind is named', () => {
  const weak = { verdict: 'non-discriminating', reasonCode: 'passes-on-both', changed: true } as const;
  const codeOf = (facts: Partial<ChangeFacts>): string =>
    judgeChange({ tests: [weak], dependencyChanged: false, sourceChanged: true, ...facts }).code;
  expect([
    codeOf({}),
    codeOf({ tests: [weak, { ...weak, verdict: 'inconclusive' }] }),
    codeOf({ tests: [{ ...weak, changed: false }] }),
    codeOf({ dependencyChanged: true }),
    codeOf({ sourceChanged: false }),
    codeOf({ tests: [weak, { ...weak, verdict: 'flaky' }] }),
    codeOf({ tests: [weak, { ...weak, reasonCode: 'identity-unproven' }] }),
    codeOf({ tests: [weak, { ...weak, verdict: 'skipped' }] }),
  ]).toEqual([
    'blind',
    'tests-inconclusive',
    'no-changed-test',
    'dependency-changed',
    'only-docs-or-build',
    'flaky',
    'identity-unproven',
    'changed-test-skipped',
  ]);
});

test('a change is blind exactly when nothing casts doubt on it', () => {
  const verdict = fc.constantFrom(...TEST_VERDICTS, 'non-discriminating', 'non-discriminating');
  const tests = fc.array(
    fc.record({ verdict, changed: fc.boolean(), reasonCode: fc.constant('skipped' as const) }),
    { maxLength: 3 },
  );
  fc.assert(
    fc.property(tests, fc.boolean(), (rows, dependencyChanged) => {
      const judged = judgeChange({ tests: rows, dependencyChanged, sourceChanged: true }).verdict;
      const harmless = rows.every(
        (row) => row.verdict === 'non-discriminating' || (row.verdict === 'skipped' && !row.changed),
      );
      expect(judged === 'blind').toBe(harmless && rows.some(({ changed }) => changed) && !dependencyChanged);
      expect(judged === 'caught').toBe(rows.some((row) => row.verdict === 'caught'));
    }),
    { seed: 4, numRuns: 2_000 },
  );
});
