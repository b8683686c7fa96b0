import { assert, nat, property } from 'fast-check';
import { expect, test } from 'vitest';
import { outcomeOf, PLAIN_RULES } from '../../src/judge/outcome.ts';
import { rootRelative } from '../../src/project/paths.ts';
import { describeThrown, withoutWrapper } from '../../src/runtime/errors.ts';
import { runOf, TEST_FILE } from '../support/runs.ts';

const [TEST, SOURCE] = [`/shop/${TEST_FILE}`, '/shop/src/app.js'];
const installed = (file: string): string => `/shop/node_modules/${file}`;
const SUPERTEST = installed('supertest/lib/test.js');

/** An error with the stack that each library was seen to give. Its message is the same for all. */
function errorAt(name: string, ...places: string[]): Error {
  const lines = places.map((place) => (place === '----' ? place : `    at f (${place}:1:1)`));
  return Object.assign(new Error('expected 200'), {
    name,
    stack: [`${name}: expected 200`, ...lines].join('\n'),
  });
}

function outcomeFor(thrown: unknown, assertionErrors: string[] = []): string {
  const facts = describeThrown(withoutWrapper(thrown), /[\\/]@?vitest[\\/]/);
  const frames = facts.frames.map((frame) => ({
    ...frame,
    file: frame.file === import.meta.filename ? TEST_FILE : rootRelative('/shop', frame.file),
  }));
  const run = runOf({ state: 'failed', errors: [{ ...facts, frames, phase: 'body' }] });
  return outcomeOf(run, run.tests[0]!, { ...PLAIN_RULES, assertionErrors }).kind;
}

test.each([
  ['an expectation of supertest', 'assertion', errorAt('Error', TEST, '----', SUPERTEST)],
  ['a failed connection of supertest', 'exception', errorAt('Error', SUPERTEST)],
  ['an error of the source under supertest', 'exception', errorAt('Error', TEST, '----', SOURCE, SUPERTEST)],
  ['should', 'assertion', errorAt('AssertionError', installed('should/cjs/should.js'), TEST)],
  [
    'should in the source',
    'exception',
    errorAt('AssertionError', installed('should/cjs/should.js'), SOURCE, TEST),
  ],
  ['a plugin of chai', 'assertion', errorAt('AssertionError', installed('chai-as-promised/lib/a.js'), TEST)],
  ['sinon', 'assertion', errorAt('AssertError', installed('.pnpm/sinon@1/node_modules/sinon/a.js'), TEST)],
  [
    'a case of ESLint',
    'assertion',
    errorAt('AssertionError', installed('eslint/lib/rule-tester/rule-tester.js')),
  ],
  [
    'an invariant of ESLint',
    'exception',
    errorAt('AssertionError', installed('eslint/lib/linter/linter.js')),
  ],
  ['a stub of sinon that throws', 'exception', errorAt('Error', installed('sinon/a.js'), TEST)],
  ['waitFor', 'assertion', errorAt('Error', installed('@testing-library/dom/dist/wait-for.js'), TEST)],
  [
    'the matcher that Vitest 3 polled',
    'assertion',
    Object.assign(errorAt('Error', installed('vitest/dist/a.js'), TEST), {
      cause: Object.assign(errorAt('AssertionError', installed('@vitest/expect/a.js')), { actual: 1 }),
    }),
  ],
  ['another package', 'exception', errorAt('Error', installed('@acme/check/a.js'), TEST)],
])('%s is an %s', (_title, outcome, error) => {
  expect(outcomeFor(error)).toBe(outcome);
});

test('a package that the settings name asserts, unless it crashes', () => {
  const under = (name: string): string =>
    outcomeFor(errorAt(name, installed('@acme/check/a.js'), TEST), ['@acme/check']);
  expect([under('Error'), under('TypeError')]).toEqual(['assertion', 'exception']);
});

test('a property that is false is an assertion, and one that throws is not', () => {
  const under = (predicate: () => boolean): string => {
    try {
      assert(property(nat(), predicate), { seed: 1 });
      return 'passed';
    } catch (error) {
      return outcomeFor(error);
    }
  };
  expect([under(() => false), under(() => JSON.parse('{'))]).toEqual(['assertion', 'exception']);
});
