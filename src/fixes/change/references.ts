import { posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { isScript } from '../../model/endings.ts';
import { stemOf } from '../../roles/names.ts';
import { stringOf, walk } from '../../source/nodes.ts';
import type { Modules } from '../arms/modules.ts';

/** Finds the scripts of an arm that refer to a file, by reading their text. */
export class References {
  readonly #modules: Modules;
  #texts: Map<string, string> | undefined;

  constructor(modules: Modules) {
    this.#modules = modules;
  }

  /**
   * The scripts that import a file. An import that only the runner could resolve, such as an alias,
   * is matched by name.
   */
  importersOf(file: string): string[] {
    const names = [stemOf(file), ...(stemOf(file) === 'index' ? [posix.basename(posix.dirname(file))] : [])];
    const leadsToFile = (from: string, specifier: string): boolean => {
      const found = this.#modules.resolve(from, specifier);
      if (found.kind !== 'unresolved') return found.kind === 'project' && found.file === file;
      return /^[^.].*\//.test(specifier) && names.includes(stemOf(specifier));
    };
    const candidates = this.#containing(
      stemOf(file) === 'index' ? [...file.split('/').slice(-3, -1), 'index', "'.", '".'] : names,
    );
    return candidates.filter(
      (from) => from !== file && this.#stringsIn(from).some((specifier) => leadsToFile(from, specifier)),
    );
  }

  /** The scripts with a string that has this name as a part of a path. */
  namersOf(name: string): string[] {
    return this.#containing([name]).filter((from) =>
      this.#stringsIn(from).some((text) => text.split(/[\\/\s]/).includes(name)),
    );
  }

  #containing(words: readonly string[]): string[] {
    this.#texts ??= new Map(
      globSync('**/*', { cwd: this.#modules.root, ignore: '**/node_modules/**', followSymbolicLinks: false })
        .filter(isScript)
        .toSorted()
        .map((file) => [file, this.#modules.text(file) ?? '']),
    );
    return [...this.#texts]
      .filter(([, text]) => words.some((word) => text.includes(word)))
      .map(([file]) => file);
  }

  #stringsIn(file: string): string[] {
    const script = this.#modules.script(file);
    const strings = new Set<string>();
    if (!script) return [];
    walk(script.program, (node) => {
      const text = node.type === 'TemplateElement' ? node.value.cooked : stringOf(node);
      if (text && text.length < 1_000 && !text.includes('\0')) strings.add(text);
    });
    return [...strings];
  }
}
