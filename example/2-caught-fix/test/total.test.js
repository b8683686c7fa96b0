import { expect, test } from 'vitest';
import { total } from '../src/total.js';

test('is zero when the voucher is worth more than the order', () => {
  expect(total(300, 500)).toBe(0);
});
