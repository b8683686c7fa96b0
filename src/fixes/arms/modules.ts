import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Resolver, type Resolution } from '../../project/resolver.ts';
import { isStar, outlineOf } from '../../source/declarations.ts';
import { scriptOf, type Script } from '../../source/nodes.ts';

/** The modules of one arm, read without running them. Files are root-relative. */
export class Modules {
  readonly root: string;
  readonly #resolver: Resolver;
  readonly #scripts = new Map<string, Script | undefined>();
  readonly #exports = new Map<string, Set<string>>();

  constructor(root: string) {
    this.root = root;
    this.#resolver = new Resolver(root);
  }

  text(file: string): string | undefined {
    try {
      return readFileSync(join(this.root, file), 'utf8');
    } catch {
      // It is absent, a folder or a broken link.
      return undefined;
    }
  }

  script(file: string): Script | undefined {
    if (!this.#scripts.has(file)) this.#scripts.set(file, scriptOf(file, this.text(file)));
    return this.#scripts.get(file);
  }

  resolve(from: string, specifier: string): Resolution {
    return this.#resolver.resolve(from, specifier);
  }

  /** The values that a module exports, through `export *` too. `a.b` is `b` of a namespace exported as `a`. */
  exportsOf(file: string): ReadonlySet<string> {
    const known = this.#exports.get(file);
    if (known) return known;
    const names = new Set<string>();
    this.#exports.set(file, names);
    const script = this.script(file);
    for (const declaration of script ? outlineOf(script).declarations : []) {
      const { kind, name, from, typeOnly } = declaration;
      if (kind !== 'export' || typeOnly) continue;
      if (isStar(declaration)) {
        for (const inner of this.#exportsAt(file, name.slice(2))) if (inner !== 'default') names.add(inner);
        continue;
      }
      names.add(name);
      if (from?.name === '*')
        for (const inner of this.#exportsAt(file, from.specifier)) names.add(`${name}.${inner}`);
    }
    return names;
  }

  #exportsAt(from: string, specifier: string): string[] {
    const found = this.resolve(from, specifier);
    return found.kind === 'project' ? [...this.exportsOf(found.file)] : [];
  }
}
