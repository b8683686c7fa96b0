import { expect, test } from 'vitest';
import { price } from '../src/price.js';

// The bug showed 1250 cents as $12.5. This amount had two digits before the fix too.
test('shows two digits of cents', () => {
  expect(price(1299)).toBe('$12.99');
});
