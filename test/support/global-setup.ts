import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { install, usable, VITESTS } from './installs.ts';

export default function setup(): () => void {
  const unusable = VITESTS.filter((name) => !usable(name));
  if (process.env.REQUIRE_ALL_RUNNERS && unusable.length > 0) {
    throw new Error(`Node ${process.versions.node} cannot run ${unusable.join(', ')}.`);
  }
  for (const name of VITESTS.filter(usable)) install(name);
  for (const name of ['jest29', 'jest30', 'old', 'tsx'] as const) install(name);

  // One cache for the whole run: the canaries run once an install, and the user's own cache stays as it is.
  const cache = mkdtempSync(join(tmpdir(), 'redproof-test-cache-'));
  process.env.XDG_CACHE_HOME = cache;
  return () => rmSync(cache, { recursive: true, force: true });
}
