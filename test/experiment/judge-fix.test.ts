import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  EVIDENCE,
  judgeFix,
  TEST_VERDICTS,
  type FixFacts,
  type Reading,
} from '../../src/experiment/judge-fix.ts';
import type { Outcome } from '../../src/experiment/outcome.ts';
import { judgeChange } from '../../src/fixes/judge-change.ts';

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
])('is %s for %s (%#)', (verdict, code, facts) => {
  expect(judgeFix({ ...CATCH, ...facts }, false)).toMatchObject({ verdict, code });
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
