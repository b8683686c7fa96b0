import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { PROBE_GLOBAL } from '../../src/model/variant.ts';
import { mutantsOf } from '../../src/mutants/generate.ts';
import { InstrumentedSource } from '../../src/mutants/instrumented-source.ts';
import { mutatedText, type Mutant } from '../../src/mutants/mutant.ts';
import { statementsOf, statementsOn } from '../../src/mutants/statements.ts';
import { parse } from '../../src/source/parse.ts';

function probed(file: string, text: string): InstrumentedSource {
  const mutants = mutantsOf(file, text, []) as Mutant[];
  return new InstrumentedSource({ file, text, digest: '', mutants, statements: statementsOf(file, text) }, 0);
}

/** Each `NO` stands in a statement or an arm that must not be executed. */
test.each([
  'function f(a) { "use strict"; if (a) return NO; else if (!a) log(1)\nelse NO }\nf(0)',
  'outer: for (const a of [1, 2]) for (const b of [1]) { log(a); continue outer; NO }',
  'let a = 0\n;[1].map((b) => b ? log(b) : NO)\ndo a++; while (a < 2)\nlog(a)',
  'switch (2) { case 1: NO; case 2: case 3: log(1); break; default: NO }',
  'try { log(1) } catch { NO } finally { log(2) }\nconst g = () => NO, h = () => ({ a: 1 }); log(h().a)',
  'class A { static { log(1) } m() { NO } x = () => NO }\nclass B extends A { constructor() { super(); log(2) } } new B',
])('probes change nothing and tell what ran in %s', (text) => {
  const instrumented = probed('a.js', text);
  const reached = new Set<number>();
  const logOf = (code: string): unknown[] => {
    const log: unknown[] = [];
    const probes = { reach: (probe: number) => reached.add(probe), compare: () => {} };
    runInNewContext(code, { log: (value: unknown) => log.push(value), [PROBE_GLOBAL]: probes });
    return log;
  };
  expect(logOf(instrumented.probed(false).text)).toEqual(logOf(text));
  const unexecuted = instrumented.statements.filter((one) => !reached.has(instrumented.numberOf(one)));
  expect(unexecuted.map(({ start, end }) => text.slice(start, end).replaceAll(/return|[\s;]/g, ''))).toEqual(
    text.match(/NO/g),
  );
});

test('a changed line chooses its own statement, and a comment or a bracket none', () => {
  const text = 'function f(a) {\n  if (a) {\n    // why\n    return g(\n      a,\n    );\n  }\n}';
  const linesFor = (changed: number): number[] =>
    statementsOn({ text, statements: statementsOf('a.js', text) }, (line) => line === changed).map(
      ({ line }) => line,
    );
  expect([2, 3, 4, 5, 6, 7].map(linesFor)).toEqual([[2], [], [4], [4], [], []]);
});

const DECORATED = `import { Get, Min, Roles, Type } from './d';
@Roles('admin') export class Orders {
  @Min(5) @Type(() => 'a') size = 1;
  @Get(':id') one(@Min(0) id: number) { return id > 0 ? 'a' : ''; }
  other = () => 'a';
}`;

test('decorators are removed and their arguments mutated, without moving any other id', () => {
  const idsOf = (text: string): Mutant[] => mutantsOf('a.ts', text, []) as Mutant[];
  const mutants = idsOf(DECORATED);
  expect(mutants.filter(({ operator }) => operator === 'decorator').map(({ old }) => old)).toEqual([
    "@Roles('admin')",
    '@Min(5)',
    "@Type(() => 'a')",
    "@Get(':id')",
    '@Min(0)',
  ]);
  expect(mutants.map(({ old }) => old)).toEqual(expect.arrayContaining(["'admin'", "':id'"]));
  expect(new Set(mutants.map(({ id }) => id)).size).toBe(mutants.length);
  const instrumented = probed('a.ts', DECORATED);
  const texts = [instrumented.probed(false), instrumented.switched(false)].map(({ text }) => text);
  for (const text of [...texts, ...mutants.map((mutant) => mutatedText(DECORATED, mutant))])
    expect(parse('a.ts', text).kind, text).toBe('parsed');
  const ofOther = (text: string): string[] =>
    idsOf(text).flatMap((one) => (one.function === 'other' ? [one.id] : []));
  expect(ofOther(DECORATED.replace("@Type(() => 'a')", ''))).toEqual(ofOther(DECORATED));
});
