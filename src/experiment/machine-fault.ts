// Tells a run that the machine spoilt from one that the code under test failed.
import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { RunFacts } from '../model/facts.ts';
import { diskFull, Refusal } from '../model/refusal.ts';

/** A disk with less room than this is full for any test run. */
const LEAST_FREE_BYTES = 256 * 1024;

const NO_ROOM = new Set(['ENOSPC', 'EDQUOT']);

/**
 * Why a run says nothing about the project, if the machine is the cause. `code` is that of a
 * failed call which the guard saw. `folders` are the ones that the run needed room in.
 */
export function machineFault(
  facts: RunFacts,
  folders: readonly string[],
  code?: string,
): Refusal | undefined {
  const { ending, errors, tests, file } = facts;
  if (code !== undefined) {
    return NO_ROOM.has(code)
      ? diskFull(`while ${file.file} ran`)
      : fault(
          `A call on a file failed with ${code} while ${file.file} ran, which is a fault of the machine.`,
        );
  }
  const isGreen =
    ending.kind === 'finished' && errors.length === 0 && tests.every((test) => test.errors.length === 0);
  const full = isGreen ? undefined : fullDiskAt(folders);
  if (full) return full;
  return ending.kind === 'crashed' && ending.fromOutside
    ? fault(`The process that ran ${file.file} was killed from outside, as happens when memory runs out.`)
    : undefined;
}

export function fullDiskAt(folders: readonly string[]): Refusal | undefined {
  const full = [...folders, tmpdir()].find(isFull);
  return full === undefined ? undefined : diskFull(`at ${full}`);
}

function isFull(folder: string): boolean {
  try {
    const { bavail, bsize, blocks, ffree, files } = statfsSync(folder);
    return (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES) || (files > 0 && ffree === 0);
  } catch {
    // A folder that does not exist takes no room.
    return false;
  }
}

function fault(message: string): Refusal {
  return new Refusal(
    'machine-fault',
    message,
    'Run the command again, with fewer --jobs if memory is short.',
  );
}
