// Reads a path that may end in a line or a range of lines, such as `src/fee.ts:10-14`.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../experiment/context.ts';
import { Refusal } from '../../model/refusal.ts';
import { spellingsOf } from '../../project/given-path.ts';
import { kindOf } from '../../project/real-file.ts';

export interface GivenPlace {
  /** As the user spelled it. */
  path: string;
  lines?: { first: number; last: number };
}

/** A column, as reports give one after the line, is allowed and ignored. */
const WITH_LINES = /^(.+?):(\d+)(?:-(\d+)|:\d+)?$/;

/** A file whose own name ends like a line is taken as a path. Throws a `Refusal` for lines that no file can have. */
export function placeOf(given: string, context: Context): GivenPlace {
  const onDisk = (path: string): string => join(context.root, spellingsOf(path, context)[0]);
  const [, path, from, to = from] = WITH_LINES.exec(given) ?? [];
  if (path === undefined || existsSync(onDisk(given))) return { path: given };
  const lines = { first: Number(from), last: Number(to) };
  if (lines.first < 1 || lines.last < lines.first || kindOf(onDisk(path)) === 'folder')
    throw new Refusal(
      'usage',
      `${given} names no lines of a file.`,
      'Write FILE:LINE or FILE:FIRST-LAST, counting from 1.',
    );
  return { path, lines };
}
