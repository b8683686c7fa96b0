import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { discard, rename } from '../../process/held-files.ts';
import { scratchFolder } from '../../process/scratch.ts';
import { rootRelative } from '../../project/paths.ts';
import type { instrument } from '../../runtime/instrument.ts';
import { probedName } from '../../runtime/probed-texts.ts';

/** Node finds such exports of CommonJS by the exact text of their getters. */
const EXPORTS_BY_GETTER = /Object\.defineProperty\(\s*(?:module\.)?exports\b/;

/** A session's modules with function probes, in a folder where its test processes look for them. */
export class ProbedModules {
  readonly #scratch = scratchFolder('probed');
  readonly folder = this.#scratch.path;
  readonly #root: string;
  /** By the module's path. Only the last text of each is kept, so that a daemon's folder does not grow with saves. */
  readonly #stored = new Map<string, string>();
  readonly #instrument: typeof instrument;

  static async open(root: string): Promise<ProbedModules> {
    return new ProbedModules(root, (await import('../../runtime/instrument.ts')).instrument);
  }

  private constructor(root: string, addProbes: typeof instrument) {
    this.#root = root;
    this.#instrument = addProbes;
  }

  /** An empty file says that the module is loaded as it is. */
  provide(path: string): void {
    try {
      const { text, stamp } = this.#instrument(rootRelative(this.#root, path), readFileSync(path));
      const target = join(this.folder, probedName(path, stamp.digest));
      if (existsSync(target)) return;
      const older = this.#stored.get(path);
      if (older !== undefined) discard(older);
      this.#stored.set(path, target);
      writeFileSync(`${target}.part`, stamp.probed && !EXPORTS_BY_GETTER.test(text) ? text : '');
      rename(`${target}.part`, target);
    } catch {
      // If the module is gone or the disk is full, it gets no probes, and any edit to it makes the result stale.
    }
  }

  remove(): void {
    this.#scratch.remove();
  }
}
