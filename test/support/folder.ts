import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { link } from '../../src/project/links.ts';

class Link {
  readonly target: string;

  constructor(target: string) {
    this.target = target;
  }
}

/** Text, bytes, a value to save as JSON, a `linkTo(…)`, or null to delete. */
export type Files = Record<string, string | Uint8Array | object | null>;

/** A symbolic link to a path that is absolute or relative to the root. */
export function linkTo(target: string): object {
  return new Link(target);
}

export function writeFiles(root: string, files: Files): void {
  for (const [file, content] of Object.entries(files)) {
    const path = join(root, file);
    rmSync(path, { recursive: true, force: true });
    if (content === null) continue;
    mkdirSync(dirname(path), { recursive: true });
    if (content instanceof Link) link(relative(dirname(path), resolve(root, content.target)) || '.', path);
    else if (typeof content === 'string' || content instanceof Uint8Array) writeFileSync(path, content);
    else writeFileSync(path, `${JSON.stringify(content, null, 2)}\n`);
  }
}

/** Writes files into a new folder that is removed when the test ends, and gives its real path. */
export function folderWith(files: Files = {}, finished: typeof onTestFinished = onTestFinished): string {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'redproof-test-')));
  finished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  writeFiles(folder, files);
  return folder;
}
