import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fingerprintOf } from '../../src/source/fingerprint.ts';
import { probeFunctions } from '../../src/source/function-probes.ts';
import { parse } from '../../src/source/parse.ts';
import { probeChanges } from '../../src/source/probe.ts';

const SEEDED = { seed: 20_261_225, numRuns: 300 };

/** Programs whose every `log(#)` gets a number of its own, without semicolons where they can be left out. */
const programs = fc
  .letrec<{ statement: string }>((tie) => {
    const [one, condition] = [tie('statement'), fc.constantFrom('true', 'false')];
    const many = fc.array(one, { maxLength: 3 }).map((list) => list.join('\n'));
    const called = fc.constantFrom('()', '');
    return {
      statement: fc.oneof(
        { maxDepth: 4, depthSize: 'medium' },
        fc.constant('log(#)'),
        fc.tuple(condition, one, one).map(([is, then, or]) => `if (${is}) {${then}}\nelse ${or}`),
        fc.tuple(condition, one).map(([is, body]) => `for (let go = ${is}; go; go = false) ${body}`),
        fc.tuple(many, many).map(([a, b]) => `switch (2) { case 1: ${a}\ncase 2: ${b}\n}`),
        fc
          .tuple(many, called)
          .map(([body, call]) => `void (function () { 'use strict'\nlog(typeof this)\n${body}})${call}`),
        called.map((call) => `void (() => () => log(#))()${call}`),
        fc
          .tuple(many, condition)
          .map(
            ([body, is]) =>
              `void (${is} && new class { a = log(#); b = () => {${body}}; c = log(this.b.name) }().b())`,
          ),
      ),
    };
  })
  .statement.map((text) => {
    let count = 0;
    return `${text}\nlog(#)`.replaceAll('#', () => String(100 + count++));
  });

function run(text: string): { logged: unknown[]; reached: boolean; hits: number[] } {
  const seen = { logged: [] as unknown[], reached: false, hits: [] as number[] };
  const probes = { reach: () => (seen.reached = true), functions: () => seen.hits };
  runInNewContext(text, { log: (value: unknown) => void seen.logged.push(value), __redproof__: probes });
  return seen;
}

const withChange = fc.tuple(programs, fc.nat()).map(([text, pick]) => {
  const numbers = text.match(/1\d\d/g)!;
  return [text, text.replace(numbers[pick % numbers.length]!, '999')] as const;
});

test('a reach probe fires exactly when the change runs, moves no line and changes nothing', () => {
  fc.assert(
    fc.property(withChange, ([original, mutated]) => {
      const probed = probeChanges('a.js', original, mutated, 0);
      if (probed.kind !== 'probed') throw new Error(probed.kind);
      const { logged, reached } = run(probed.text);
      expect(logged).toEqual(run(mutated).logged);
      expect(reached).toBe(logged.includes(999));
      expect(probed.text.split('\n')).toHaveLength(mutated.split('\n').length);
    }),
    SEEDED,
  );
});

test('function probes change nothing, and an edit that they pass over changes nothing either', () => {
  let spared = 0;
  fc.assert(
    fc.property(withChange, ([original, edited]) => {
      const { logged, hits } = run(probeFunctions('a.js', original, 'abc')!);
      expect(logged).toEqual(run(original).logged);
      const [then, now] = [fingerprintOf('a.js', original)!, fingerprintOf('a.js', edited)!];
      const same = then.functions.every(
        ({ digest }, index) => !hits[index] || now.functions[index]?.digest === digest,
      );
      if (then.outside !== now.outside || !same) return;
      spared++;
      expect(run(edited).logged).toEqual(logged);
    }),
    SEEDED,
  );
  expect(spared).toBeGreaterThan(5);
});

test.each([
  ['a removed statement', 'if (false) { log(1); log(2) }', 'if (false) { log(1) }', false],
  ['a removed last statement', '{ log(1); log(2) }', '{ log(1) }', true],
  [
    'a wide anchor around a branch not taken',
    'log(1); if (false) log(2)',
    'log(1); if (false) log(3)',
    false,
  ],
  ['the signature of a function not called', 'function f(a) {}', 'async function f(a, b) {}', false],
  ['the name of a method', 'class A { a() {} }', 'class A { b() {} }', true],
  ['a labelled loop', 'a: for (const n of [1]) continue a', 'a: for (const n of [2]) continue a', true],
])('%s', (_, original, mutated, reached) => {
  const probed = probeChanges('a.js', original, mutated, 0);
  expect(probed.kind === 'probed' && run(probed.text)).toMatchObject({ reached });
});

test('a probe goes before a decorator, and after a shebang and a byte order mark', () => {
  for (const text of [
    '@sealed export class A { static n = [1] }',
    '#!/usr/bin/env node\nlog(1)',
    '\uFEFFlog(1)',
  ]) {
    const probed = probeChanges('a.ts', text, text.replace('1', '2').replace('A', 'B'), 0);
    expect(probed.kind === 'probed' && parse('a.ts', probed.text).kind).toBe('parsed');
  }
});

test('a file past the size limit, or nested past the parser, counts as a whole', () => {
  const sized = (bytes: number): string => `//${' '.repeat(bytes - 2)}`;
  expect([0, 1].map((more) => parse('a.js', sized(5 * 1024 * 1024 + more)).kind)).toEqual([
    'parsed',
    'opaque',
  ]);
  const hostile = [
    '['.repeat(200_000) + ']'.repeat(200_000),
    `1${'+1'.repeat(200_000)}`,
    `a${'.b()'.repeat(200_000)}`,
    `${'!'.repeat(200_000)}1`,
    `${'if (a) b\nelse '.repeat(50_000)}b`,
  ];
  for (const text of hostile) expect(fingerprintOf('a.js', text)).toBeUndefined();
});

test('a decorator rules out function probes, and a comment that looks like one does not', () => {
  const texts = ['class A { @b() c() {} }', '/** See {@link a} (@see b). */\nfunction c() {}'];
  expect(texts.map((text) => probeFunctions('a.ts', text, 'digest') !== undefined)).toEqual([false, true]);
});
