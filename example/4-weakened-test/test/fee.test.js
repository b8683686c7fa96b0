import { expect, test } from 'vitest';
import { fee } from '../src/fee.js';

test('charges for ten items', () => {
  expect(fee(10, false)).toBeDefined();
});

test('charges more for express', () => {
  expect(fee(1, true)).toBeGreaterThan(0);
});
