import type { Files } from './folder.ts';

/** A source file, and a test that holds its boundary and no more. */
export const SHOP = {
  'src/fee.js': 'export function fee(items) {\n  if (items > 10) return 0;\n  return 5;\n}\n',
  'test/fee.test.js': `import { expect, test } from 'vitest';
import { fee } from '../src/fee.js';
test('charges', () => { expect(fee(10)).toBeGreaterThan(0); });
`,
} satisfies Files;

export function edit(old: string, text: string, file = 'src/fee.js'): object {
  return { file, old, new: text };
}

/** A definition that the shop's test detects, unless `members` say otherwise. */
export function definition(id: string, members: object = {}): object {
  return {
    id,
    defect: 'Ten items ship free',
    test: { file: 'test/fee.test.js', name: 'charges' },
    mutation: edit('> 10', '>= 10'),
    ...members,
  };
}
