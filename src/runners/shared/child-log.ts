import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Observation } from '../../model/inputs.ts';
import { entryPath } from '../../process/entry.ts';
import { discard } from '../../process/held-files.ts';
import { scratchFolder } from '../../process/scratch.ts';

/** Where the processes and threads that a test starts report what they read. */
export class ChildLog {
  readonly #scratch = scratchFolder('children');
  readonly #log = join(this.#scratch.path, 'log');
  /** The file that they load first. It names the log, so they need no variable of ours. */
  readonly preload = join(this.#scratch.path, 'preload.cjs');

  constructor() {
    const [tracer, log] = [entryPath('child-tracer.cjs'), this.#log].map((path) => JSON.stringify(path));
    writeFileSync(this.preload, `require(${tracer}).trace(${log}, __filename);\n`);
  }

  read(): Observation[] {
    if (!existsSync(this.#log)) return [];
    // A line that lacks its end is still being written.
    const lines = readFileSync(this.#log, 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line) as Observation);
  }

  clear(): void {
    discard(this.#log);
  }

  remove(): void {
    this.#scratch.remove();
  }
}
