import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Observation } from '../../model/inputs.ts';
import { entryPath } from '../../process/entry.ts';
import { discard } from '../../process/held-files.ts';
import { scratchFolder } from '../../process/scratch.ts';
import { logBeside } from '../../runtime/trace/child-variant.ts';

/** Where the processes and threads that a test starts report what they read. */
export class ChildLog {
  readonly #scratch = scratchFolder('children');
  /** The file that they load first. The log lies beside it, so they need no variable of ours. */
  readonly preload = join(this.#scratch.path, 'preload.cjs');
  readonly #log = logBeside(this.preload);

  constructor() {
    writeFileSync(
      this.preload,
      `require(${JSON.stringify(entryPath('child-tracer.cjs'))}).trace(__filename);\n`,
    );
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
