// The project of the editors' tests: one function with one survivor, and one that no test reaches.
import type { Files } from './folder.ts';
import { createProject, type Project } from './project.ts';
import { NODE_TEST, type Subject } from './subjects.ts';

export const [FEE, FEE_TEST] = ['src/fee.js', 'test/fee.test.js'];

/** The mutant `n >= 10` survives on line 2. */
export const FEE_SOURCE = `export function fee(n) {
  return n > 10 ? 0 : 5;
}

export function refund(n) {
  return -n;
}
`;

export function feeTest({ header }: Subject): string {
  return `${header}
import assert from 'node:assert/strict';
import { fee } from '../src/fee.js';

describe('fee', () => {
  test('is charged on a small order', () => {
    assert.equal(fee(1), 5);
  });
  test('is waived on a large order', () => {
    assert.equal(fee(20), 0);
  });
});
`;
}

export function feeProject(subject: Subject = NODE_TEST, more: Files = {}): Project {
  const files = { ...subject.files, [FEE]: FEE_SOURCE, [FEE_TEST]: feeTest(subject), ...more };
  return createProject(files, { runner: subject.install });
}
