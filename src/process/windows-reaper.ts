// The reaper on Windows. It is sent its owner's leftovers as lines of JSON, and deals with the last ones.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { discard } from './held-files.ts';
import { removeAbandonedScratch } from './scratch.ts';
import type { Leftovers } from './system.ts';

/** Lets the processes of the owner's jobs end and let go of their files. */
const DYING_MS = 200;

void text(process.stdin).then(async (lines) => {
  const { scratch, journals } = JSON.parse(lines.split('\n').at(-2) ?? '{}') as Leftovers;
  if (journals && existsSync(journals.folder))
    spawnSync(process.execPath, [journals.script, journals.folder], { windowsHide: true, stdio: 'ignore' });
  await setTimeout(DYING_MS);
  if (scratch) discard(scratch);
  removeAbandonedScratch();
});
