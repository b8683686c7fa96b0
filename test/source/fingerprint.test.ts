import { expect, test } from 'vitest';
import type { Fingerprint } from '../../src/model/record.ts';
import { fingerprintOf } from '../../src/source/fingerprint.ts';

const TEXT = `import { rate, Kind } from './rate';
interface Order { items: number }
type Id = string;
export { Id };
let last = 0
export function fee(order: Order, kind?: Kind): number {
  const prices = {
    low: 1,
  };
  const label = \`a
// b\` + query(/* GraphQL */ 'c');
  return rate<Order>(order) as number;
}
export class Cart { size: number = 0; }
`;

/** What an edit changes: of the text, and of what remains at run time. */
function changeBy(old: string, text: string, before = TEXT): string {
  expect(before).toContain(old);
  const [then, now] = [before, before.replace(old, text)].map((one) => fingerprintOf('a.ts', one)!) as [
    Fingerprint,
    Fingerprint,
  ];
  const whole = (print: Fingerprint) =>
    [print.outside, ...print.functions.map(({ digest }) => digest)].join();
  const atRunTime = (print: Fingerprint) =>
    [print.outsideAtRunTime, ...print.functions.map((one) => one.atRunTime)].join();
  return atRunTime(then) !== atRunTime(now) ? 'code' : whole(then) !== whole(now) ? 'text' : 'nothing';
}

test.each([
  ['a comment at the top', 'import {', '// Fees.\n\nimport {'],
  ['a doc comment', 'export function', '\n/**\n * The fee.\n * @param order\n */\nexport function'],
  ['a comment between statements', '  return rate', '  // Why.\n  return rate'],
  ['a comment on a line of an expression', '    low: 1,', '    // Cheap.\n    low: 1, // Really.'],
  ['a comment at the end', '0; }\n', '0; }\n// End.'],
  ['a member of an interface', 'items: number', 'items: number; paid: boolean'],
  ['a new type', 'let last', "import type { Far } from './far';\nexport type Near = Far;\nlet last"],
  ['the type of a parameter', 'order: Order', 'order'],
  ['a return type', '): number', '): 1 | 2'],
  ['a type argument and an assertion', '<Order>(order) as number', '(order) as 1'],
  ['the type of a field', 'size: number', 'size: 0 | 1'],
])('%s changes nothing at run time', (_, old, text) => {
  expect(changeBy(old, text)).toBe('text');
});

test.each([
  ['a pragma', 'import {', '/** @jsxImportSource preact */\nimport {'],
  ['what looks like a comment in a template', '// b', '// c'],
  ['a comment that annotates code', 'GraphQL', 'HTML'],
  ['code turned into a comment', '    low: 1,', '    // low: 1,'],
  ['a comment that ends a return', 'return rate', 'return // now\n rate'],
  [
    'a type that is exported by its name',
    'type Id = string;',
    "type Other = string;\nimport type {} from './b';",
  ],
  ['an import that a value now uses', 'as number', 'as number ?? Kind'],
  ['a field that is only declared', 'size: number = 0', 'declare size: number'],
])('%s counts', (_, old, text) => {
  const before = old.startsWith('type Id') ? TEXT.replace('export { Id };', 'export default Id;') : TEXT;
  expect(changeBy(old, text, before)).toBe('code');
});

test('a type that keeps two statements apart counts, and so does any type beside a decorator', () => {
  expect(changeBy('type A = 1;\n', '', 'let a = b\ntype A = 1;\n(c)')).toBe('code');
  expect(changeBy('string', 'number', 'class A { @field a: string; }')).toBe('code');
});
