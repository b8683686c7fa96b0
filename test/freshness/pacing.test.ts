import { expect, test } from 'vitest';
import { processesWorth, runPaced } from '../../src/freshness/pacing.ts';

const unknown = (count: number): undefined[] => Array.from({ length: count }, () => undefined);

test.each([
  ['a few files that never ran', unknown(20), [], 1],
  ['many files that never ran', unknown(100), [], 5],
  ['a few files like the slow ones so far', unknown(6), [1_000, 20, 1_100], 4],
  ['many files like the quick ones so far', unknown(100), [10, 9_000, 10], 1],
  ['two files that were slow', [2_000, 2_000], [], 2],
])('the processes that %s are worth', (_, remaining, ended, worth) => {
  expect(processesWorth(remaining, ended)).toBe(worth);
});

test.each([
  [10, 1],
  [60_000, 3],
])('files of %i ms run %i at a time, within the limit', async (durationMs, expected) => {
  const files = Array.from({ length: 6 }, () => ({ result: { durationMs } }));
  let [running, most, ended] = [0, 0, 0];
  await runPaced(files, 3, async () => {
    most = Math.max(most, ++running);
    await new Promise((resolve) => setImmediate(resolve));
    running--;
    ended++;
  });
  expect({ most, ended }).toEqual({ most: expected, ended: 6 });
});
