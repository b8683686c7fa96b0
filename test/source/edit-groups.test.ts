import { expect, test } from 'vitest';
import { groupEdits } from '../../src/source/types/edit-groups.ts';

test('edits share a check only if they lie in separate functions, and are local only behind a declared type', () => {
  const text = `const top = A;
export function typed(): number { B; C; return [1].map(() => D)[0]; }
export const declared: Fee = () => E;
export const inferred = () => F;
export function other(first = G) {}`;
  const edits = [...text.matchAll(/\b[A-G]\b/g)].map(({ 0: name, index }) => ({
    name,
    start: index,
    end: index + 1,
  }));
  const groups = groupEdits('a.ts', text, edits.toReversed());
  expect(groups.map((group) => [group.edits.map(({ name }) => name).join(''), group.isLocal])).toEqual([
    ['A', false],
    ['BE', true],
    ['C', true],
    ['D', true],
    ['FG', false],
  ]);
});
