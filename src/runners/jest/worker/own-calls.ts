import fs from 'node:fs';
import { isInstalled } from '../../../project/paths.ts';
import { callers } from '../../../runtime/callers.ts';
import { intercept } from '../../../runtime/intercept.ts';
import { RUNNER_FILES } from './protocol.ts';

const DEPTH = 16;
const GO_BETWEEN = /^node:(?!internal\/modules\/)|[\\/]node_modules[\\/]graceful-fs[\\/]/;
const SNAPSHOTS = /[\\/]node_modules[\\/](?:jest-snapshot|@jest[\\/]snapshot-utils)[\\/]/;
const RESOLVERS = /[\\/]node_modules[\\/](?:resolve|pirates)[\\/]/;

/**
 * Tells the calls that Jest makes to find, load and quote modules, which the record covers in other
 * ways. Snapshots and manual mocks are the two things that it reads on a test's behalf.
 */
export function isJestsOwn(path: string): boolean {
  // Every sandbox loads Jest anew, and its version is an input of every run.
  if (RUNNER_FILES.test(path)) return true;
  const caller = nearestCaller();
  if (caller.startsWith('node:')) return isInstalled(path);
  if (SNAPSHOTS.test(caller) || path.includes('__mocks__')) return false;
  return RUNNER_FILES.test(caller) || RESOLVERS.test(caller);
}

/** Even when told to update none, Jest rewrites a snapshot file that holds one that no test checked. */
export function guardSnapshots(mayWrite: () => boolean): void {
  intercept(fs, 'writeFileSync', (args, call) =>
    mayWrite() || !SNAPSHOTS.test(nearestCaller()) ? call(args) : undefined,
  );
}

function nearestCaller(): string {
  return callers(DEPTH).find((file) => !GO_BETWEEN.test(file)) ?? '';
}
