import { expect, test } from 'vitest';
import { commentFormAbove } from '../../src/mutants/disable-comment.ts';

const LINES = [
  ['const a = `', 'plain'],
  ['${b + 1} and', undefined],
  ['more`; /* a', undefined],
  ['comment */ const c = <p', undefined],
  ['  title="d">', 'plain'],
  ['  {e > 1}', 'jsx'],
  ['  words {f > 1}', undefined],
  ['  {g(() =>', 'jsx'],
  ['    h > 1)}</p>;', 'plain'],
  ['i > 1;', 'plain'],
] as const;

test('a disable comment is offered only where it changes no string and no JSX text', () => {
  const source = { file: 'a.jsx', text: LINES.map(([code]) => code).join('\n'), digest: '', mutants: [] };
  expect(LINES.map(([code], index) => [code, commentFormAbove(source, index + 1)])).toEqual(LINES);
});
