import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { install, INSTALLS, usable, type InstallName } from './installs.ts';

export default function setup(): () => void {
  const names = Object.keys(INSTALLS) as InstallName[];
  const unusable = names.filter((name) => !usable(name));
  if (process.env.REQUIRE_ALL_RUNNERS && unusable.length > 0) {
    throw new Error(`Node ${process.versions.node} cannot run ${unusable.join(', ')}.`);
  }
  for (const name of names.filter(usable)) install(name);

  // One cache for the whole run: the canaries run once an install, and the user's own cache stays as it is.
  const cache = mkdtempSync(join(tmpdir(), 'redproof-test-cache-'));
  process.env.XDG_CACHE_HOME = cache;
  return () => rmSync(cache, { recursive: true, force: true });
}
