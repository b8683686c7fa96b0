import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ResolverFactory } from 'oxc-resolver';
import { rootRelative } from '../project/paths.ts';
import { isInstalled } from '../runtime/paths.ts';
import { isStar, outlineOf } from '../source/declarations.ts';
import { scriptOf, type Script } from '../source/nodes.ts';

export type Resolution =
  | { kind: 'project'; file: string }
  /** An installed package, or a module of Node. */
  | { kind: 'foreign' }
  /** It is absent, or only the runner's config knows the alias. */
  | { kind: 'unresolved' };

const RESOLVING = {
  conditionNames: ['node', 'import', 'require', 'development'],
  extensions: ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs', '.json'],
  extensionAlias: {
    '.js': ['.js', '.ts', '.tsx'],
    '.jsx': ['.jsx', '.tsx'],
    '.mjs': ['.mjs', '.mts'],
    '.cjs': ['.cjs', '.cts'],
  },
  mainFields: ['main', 'module'],
  builtinModules: true,
};

/** The modules of one arm, read without running them. Files are root-relative. */
export class Modules {
  readonly root: string;
  #resolvers: ResolverFactory[] | undefined;
  readonly #scripts = new Map<string, Script | undefined>();
  readonly #exports = new Map<string, Set<string>>();

  constructor(root: string) {
    this.root = root;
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
    this.#resolvers ??= newResolvers();
    for (const resolver of this.#resolvers) {
      const { path, builtin } = resolver.resolveFileSync(
        join(this.root, from),
        specifier.replace(/\?.*$/, ''),
      );
      const file = path && rootRelative(this.root, path);
      if (builtin || (file && isInstalled(file))) return { kind: 'foreign' };
      if (file) return { kind: 'project', file };
    }
    return { kind: 'unresolved' };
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

/** Most changes need no look-up, so the library is loaded late. */
function newResolvers(): ResolverFactory[] {
  const library = createRequire(import.meta.url)('oxc-resolver') as {
    ResolverFactory: typeof ResolverFactory;
  };
  // A tsconfig that extends an absent file fails every look-up, so one resolver does without.
  return [
    new library.ResolverFactory({ ...RESOLVING, tsconfig: 'auto' }),
    new library.ResolverFactory(RESOLVING),
  ];
}
