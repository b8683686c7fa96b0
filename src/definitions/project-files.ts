import { readFileSync } from 'node:fs';
import { join, win32 } from 'node:path';
import { staysInside } from '../project/paths.ts';
import { kindOf, realFile } from '../project/real-file.ts';
import { SourceText } from './source-text.ts';

type Located = { kind: 'file'; real: string } | { kind: 'outside' | 'missing' };

/** The files that definitions name, each looked up and read once. */
export class ProjectFiles {
  readonly #root: string;
  readonly #located = new Map<string, Located>();
  readonly #sources = new Map<string, SourceText | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  locate(file: string): Located {
    const located = this.#located.get(file) ?? this.#find(file);
    this.#located.set(file, located);
    return located;
  }

  /**
   * Returns the same object for every spelling of one path, or undefined if that is not a readable
   * file inside the root.
   */
  source(file: string): SourceText | undefined {
    const located = this.locate(file);
    if (located.kind !== 'file') return undefined;
    if (!this.#sources.has(located.real)) this.#sources.set(located.real, this.#read(located.real));
    return this.#sources.get(located.real);
  }

  #find(file: string): Located {
    if (!staysInside(file) || win32.isAbsolute(file)) return { kind: 'outside' };
    const real = realFile(this.#root, file);
    if (real === undefined) return { kind: 'missing' };
    if (!staysInside(real)) return { kind: 'outside' };
    return kindOf(join(this.#root, real)) === 'file' ? { kind: 'file', real } : { kind: 'missing' };
  }

  #read(real: string): SourceText | undefined {
    try {
      return new SourceText(real, readFileSync(join(this.#root, real), 'utf8'));
    } catch {
      return undefined;
    }
  }
}
