import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GroupQueue, type Group } from '../../src/runners/vitest/executor/group-queue.ts';

/** The groups of the runs that were under way as each run began. Every other run fails. */
async function overlapsOf(groups: Group[]): Promise<Group[][]> {
  const queue = new GroupQueue();
  const running = new Map<number, Group>();
  const overlaps: Group[][] = [];
  const runs = groups.map((group, at) =>
    queue.run(group, async () => {
      overlaps.push([...running.set(at, group).values()]);
      await new Promise((done) => setImmediate(done));
      running.delete(at);
      if (at % 2 === 0) throw new Error('failed');
    }),
  );
  await Promise.allSettled(runs);
  return overlaps;
}

test('every run starts, beside its own group only and within its limit', async () => {
  const group = fc.record({ order: fc.nat(1), maxWorkers: fc.constantFrom(1, 2, Infinity) });
  const property = fc.asyncProperty(fc.array(group), async (groups) => {
    const overlaps = await overlapsOf(groups);
    expect(overlaps).toHaveLength(groups.length);
    for (const together of overlaps) {
      expect(together).toEqual(together.map(() => together[0]));
      expect(together.length).toBeLessThanOrEqual(together[0]!.maxWorkers);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('runs of one group fill its limit', async () => {
  const overlaps = await overlapsOf(Array.from({ length: 3 }, () => ({ order: 0, maxWorkers: 2 })));
  expect(overlaps.map(({ length }) => length)).toEqual([1, 2, 2]);
});
