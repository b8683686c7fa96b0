// Set-up of the quick tests. Redproof starts every runner with `spawnOwned`, which here fails the test.
import { afterEach, expect, vi } from 'vitest';

const spawnOwned = vi.hoisted(() =>
  vi.fn<() => never>(() => {
    throw new Error('A quick test must start no runner. Make its project with test/support/project.ts.');
  }),
);
vi.mock('../../src/process/owned.ts', () => ({ spawnOwned }));

// The product may turn the error into an answer.
afterEach(() => expect(spawnOwned).not.toHaveBeenCalled());
