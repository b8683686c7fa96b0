import { isAbsolute } from 'node:path';
import type { Frame } from '../model/facts.ts';
import { isInstalled, pathOf } from '../project/paths.ts';
import { isOwnFile } from './own-files.ts';

// A path may hold spaces and brackets, so a frame is split where an absolute path begins.
const FRAME =
  /^\s+at (?:async )?(?:.*? \()??((?:file:\/|\/|\\\\|[A-Za-z]:[\\/]).*?)(?:\?[^/\\]*)?:(\d+):(\d+)\)?$/;

/** An error's frames, with absolute paths. `runnerFiles` matches the runner's own packages. */
export function framesOf(stack: unknown, message: string, runnerFiles: RegExp): Frame[] {
  if (typeof stack !== 'string') return [];
  // The message may quote another stack.
  const at = message === '' ? -1 : stack.indexOf(message);
  const lines = stack.slice(at === -1 ? 0 : at + message.length).split('\n');
  return lines.flatMap((text): Frame[] => {
    const [, place, line, column] = FRAME.exec(text) ?? [];
    const file = pathOf(place);
    if (file === undefined || !isAbsolute(file) || isOwnFile(file)) return [];
    const owner = runnerFiles.test(file) ? 'runner' : isInstalled(file) ? 'package' : 'project';
    return [{ owner, file, line: Number(line), column: Number(column) }];
  });
}
