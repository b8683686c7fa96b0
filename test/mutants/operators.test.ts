import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { infectionOf } from '../../src/model/variant.ts';
import { mutantsOf } from '../../src/mutants/generate.ts';
import { mutatedText, type Mutant } from '../../src/mutants/mutant.ts';
import { OPERATORS, type Operator } from '../../src/mutants/operators/index.ts';
import type { MutationOperator } from '../../src/mutants/operators/operator.ts';
import { probeComparesValues, InstrumentedSource } from '../../src/mutants/instrumented-source.ts';
import { FunctionHits } from '../../src/runtime/trace/function-hits.ts';
import { Probes } from '../../src/runtime/probes.ts';
import { parse } from '../../src/source/parse.ts';

function mutantsIn(text: string, file = 'src/a.js', logging: string[] = []): Mutant[] {
  const mutants = mutantsOf(file, text, logging);
  if (!Array.isArray(mutants)) throw new Error(`${text} does not parse`);
  return mutants;
}

const { statements } = fc.letrec<{ expression: string; statement: string; statements: string }>((tie) => {
  const e = tie('expression');
  const form = (...forms: string[]): fc.Arbitrary<string> =>
    fc
      .tuple(
        fc.constantFrom(...forms),
        e,
        e,
        fc.constantFrom('+', '-', '*', '/', '%', '<', '>=', '===', '!=', '&&', '||'),
      )
      .map(([shape, a, b, sign]) =>
        shape
          .replace('A', () => a)
          .replace('B', () => b)
          .replace('OP', sign),
      );
  const leaf = fc.constantFrom(
    'n',
    's',
    'u',
    '2',
    'true',
    `''`,
    `'x'`,
    '`t${n}`',
    '[]',
    'o?.k',
    'u?.k.j',
    'o.m?.()',
    '/^a\\d+$/.test(s)',
    'n++',
    '-n',
  );
  return {
    expression: fc.oneof(
      { maxDepth: 3 },
      leaf,
      form(
        'A OP B',
        '(A)OP(B)',
        '!(A)',
        '((A) ?? (B))',
        '(A ? B : 0)',
        '[A].filter((v) => (B))',
        'say(A)',
        'String(A).trim().toUpperCase()',
        '({ k: A }).k',
        'typeof (A)',
      ),
    ),
    statement: fc.oneof(
      { maxDepth: 2 },
      form(
        'say(A)',
        'n += A',
        'n && s && say(A)',
        'if (A) say(B); else o.m()',
        'switch (n) { case 1: say(A); default: say(B) }',
        'var v = A',
        'o?.m(A)',
      ),
      fc.tuple(e, tie('statements')).map(([a, body]) => `if (${a}) {\n${body}\n}`),
      tie('statements').map((body) => `say(function () {\n${body}\n}())`),
    ),
    // Without semicolons, where a bracket at the start of a line changes the meaning.
    statements: fc.array(tie('statement'), { minLength: 1, maxLength: 3 }).map((list) => list.join('\n')),
  };
});

/** All that a program says, and which probes it reaches. */
function behaviour(text: string, active?: number): { said: string; reached: Set<number> } {
  const [said, reached] = [[] as unknown[], new Set<number>()];
  const global = {
    n: 1,
    s: 'a1',
    u: undefined,
    say: (value: unknown) => (said.push(value), value),
    o: {
      k: 3,
      m() {
        return said.push(this.k);
      },
    },
  };
  const probes = new Probes(new FunctionHits(() => undefined), (probe) => reached.add(probe));
  probes.begin({ active });
  probes.offerTo(Object.assign(global, { Function: runInNewContext('Function', global) }));
  try {
    runInNewContext(text, global);
  } catch (error) {
    said.push((error as Error).name);
  }
  return { said: JSON.stringify([said.map(String), String(global.n)]), reached };
}

test('every mutant parses, probes change nothing, and a switch does what the mutant does on disk', () => {
  fc.assert(
    fc.property(statements, (text) => {
      fc.pre(parse('a.js', text).kind === 'parsed');
      const mutants = mutantsIn(text);
      const texts = new InstrumentedSource({ file: 'src/a.js', text, digest: 'abc', mutants }, 0);
      const [original, probed, switched] = [
        behaviour(text),
        behaviour(texts.probed(true).text),
        texts.switched(true).text,
      ];
      expect([probed.said, behaviour(switched).said]).toEqual([original.said, original.said]);
      for (const [number, mutant] of mutants.entries()) {
        const onDisk = mutatedText(text, mutant);
        expect(parse('a.js', onDisk).kind, onDisk).toBe('parsed');
        const { said } = behaviour(onDisk);
        if (mutant.site.switchable) expect(behaviour(switched, number).said, onDisk).toBe(said);
        if (!probed.reached.has(probeComparesValues(mutant) ? infectionOf(number) : number))
          expect(said, onDisk).toBe(original.said);
      }
    }),
    { seed: 7, numRuns: Number(process.env.MUTANT_RUNS ?? 120) },
  );
});

test.each([
  ['nothing else uses its variable', 'if (n) { var u = 1; say(u) }', true],
  ['its variable is declared outside too', 'var s = 2; if (n) { var s = 1 } say(s)', true],
  ['its variable hides a global from later code', 'if (n) { var s = 1 } say(s)', false],
  ['its variable is used by an inner function', 'if (n) { var { s } = o } say((() => s)())', false],
  ['only an inner function declares its variable too', 'if (n) { var s = 1 } say(s, () => { var s })', false],
  ['eval may use its variable', 'if (n) { var s = 1 } say(eval("s"))', false],
  ['it declares a function', 'if (n) { function s() {} } say(typeof s)', false],
])('a block gets a switch only where that does what the mutant does: %s', (_, body, isSwitchable) => {
  const text = `(function () { ${body} })()`;
  const mutants = mutantsIn(text);
  const number = mutants.findIndex(({ site }) => site.form === 'block');
  const everySwitch = mutants.map((one) => ({ ...one, site: { ...one.site, switchable: true } }));
  const source = new InstrumentedSource({ file: 'src/a.js', text, digest: 'abc', mutants: everySwitch }, 0);
  const [switched, onDisk] = [
    behaviour(source.switched(true).text, number),
    behaviour(mutatedText(text, mutants[number]!)),
  ];
  expect([mutants[number]!.site.switchable, switched.said === onDisk.said]).toEqual([
    isSwitchable,
    isSwitchable,
  ]);
});

test('a block gets no switch if JSX outside it may call its variable', () => {
  const mutants = mutantsIn('function f(n) { if (n) { var React = n } return <p /> }', 'src/a.jsx');
  expect(mutants.find(({ site }) => site.form === 'block')?.site.switchable).toBe(false);
});

test('each family has a mutant, and types, imports, keys and directives have none', () => {
  const text = `'use strict';
import type { A } from './a';
enum Kind { One = 'one' }
export function f(a: 'x' | 'y', b = -1) {
  g(<p title="t">{a?.length}</p>, { 'key': [a + b] }, /^x/, () => b++);
  if (a === 'x' && !b) b *= a.trim();
}
class C { @required name: string }`;
  const mutants = mutantsIn(text, 'src/a.tsx');
  expect(new Set(mutants.map(({ operator }) => operator))).toEqual(
    new Set(OPERATORS.map(({ name }) => name)),
  );
  expect(
    mutants.filter(({ operator }) => operator === 'string').map(({ line, old }) => `${line} ${old}`),
  ).toEqual(['5 "t"', `6 'x'`]);
  const texts = new InstrumentedSource({ file: 'src/a.tsx', text, digest: 'abc', mutants }, 0);
  expect([texts.probed(true), texts.switched(true)].map((made) => parse('a.tsx', made.text).kind)).toEqual([
    'parsed',
    'parsed',
  ]);
});

test('an id lasts while its function is unchanged, wherever that moves', () => {
  const ids = (text: string, name: string): string[] =>
    mutantsIn(text)
      .filter((mutant) => mutant.function === name)
      .map(({ id }) => id);
  const [f, g] = ['function f(a) { return a > 1; }\n', 'function g(a) { return a + 1; }\n'];
  expect(ids(`\n\n${g.replace('1', '2')}${f}`, 'f')).toEqual(ids(f + g, 'f'));
  expect(ids(f.replace('1', '2'), 'f').filter((id) => ids(f, 'f').includes(id))).toEqual([]);
});

test('logging and disable comments are ignored, and no more', () => {
  const text = `console.debug('a' + x);
audit.note('b');
// Stryker disable next-line StringLiteral: a label
use('c', x > 1);
// redproof disable
use('d');
// redproof restore
use('e');`;
  const ignored = mutantsIn(text, 'src/a.js', ['audit']).filter(
    ({ operator }) => operator === 'string' || operator === 'equality',
  );
  expect(ignored.map(({ ignored: why }) => why?.code)).toEqual([
    'logging',
    'logging',
    'comment',
    undefined,
    undefined,
    'comment',
    undefined,
  ]);
});

test('a disable comment in JSX covers its line across further comments', () => {
  const text = `<p>
  {/* redproof disable next-line equality */}
  {/* eslint-disable-next-line */}
  {a > 1}
  {b > 1}
</p>;`;
  const tried = mutantsIn(text, 'src/a.jsx').filter((one) => one.operator === 'equality' && !one.ignored);
  expect(new Set(tried.map(({ line }) => line))).toEqual(new Set([5]));
});

test.each(['src/a.vue', 'src/a.svelte'])('only the script blocks of %s are mutated', (file) => {
  const text = `<template>{{ a + b }}</template>\n<!-- <script>c + d</script> -->\n<script setup lang="ts">\nconst p = defineProps({ a: true });\nconst n: number = e * f;\n</script>`;
  expect(mutantsIn(text, file)).toMatchObject([{ line: 5, column: 19, old: 'e * f', text: 'e / f' }]);
});

test('a new operator moves no id, neither of the present operators nor of another new one', () => {
  const text = 'export const f = (a) => g(1 + a, 2, a > 3 && [4]);';
  const forNumbers = (name: string, replacement: string): Operator => {
    const propose: MutationOperator['propose'] = (node) =>
      node.type === 'Literal' && typeof node.value === 'number' ? [replacement] : [];
    return { name, propose } as Operator;
  };
  const rows = (...operators: Operator[]): string[] =>
    (mutantsOf('a.js', text, [], operators) as Mutant[]).map((one) => `${one.id} ${one.start} ${one.text}`);
  const [zero, nine] = [forNumbers('zero', '0'), forNumbers('nine', '9')];
  const [present, withOne, withTwo] = [
    rows(...OPERATORS),
    rows(...OPERATORS, zero),
    rows(nine, ...OPERATORS, zero),
  ];
  expect(withOne.filter((row) => !row.endsWith(' 0'))).toEqual(present);
  expect(withTwo.filter((row) => !row.endsWith(' 9'))).toEqual(withOne);
  expect(new Set(withTwo.map((row) => row.split(' ')[0])).size).toBe(present.length + 8);
});

test('a new sign does not run into a comment', () => {
  expect(mutantsIn('a*/*c*/b').map(({ text }) => text)).toEqual(['a/ /*c*/b']);
});

test('a mutant that removes an imported name or an export may change how modules are linked', () => {
  const mutants = mutantsIn(`import { f } from './f.js'; { f(); } { exports.g = g; } { g(); }`);
  expect(mutants.filter(({ operator }) => operator === 'block').map((one) => one.mayChangeLinking)).toEqual([
    true,
    true,
    false,
  ]);
});
