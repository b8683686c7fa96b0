import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ResolverFactory } from 'oxc-resolver';
import { isInstalled, rootRelative, spelledOnDisk } from './paths.ts';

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

/** Finds what an import means in one tree, without the runner's config. Files are root-relative. */
export class Resolver {
  readonly #root: string;
  #resolvers: ResolverFactory[] | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  resolve(from: string, specifier: string): Resolution {
    this.#resolvers ??= newResolvers();
    for (const resolver of this.#resolvers) {
      const { path, builtin } = resolver.resolveFileSync(
        join(this.#root, from),
        specifier.replace(/\?.*$/, ''),
      );
      const file = path && rootRelative(this.#root, spelledOnDisk(path));
      if (builtin || (file && isInstalled(file))) return { kind: 'foreign' };
      if (file) return { kind: 'project', file };
    }
    return { kind: 'unresolved' };
  }
}

/** Most commands need no look-up, so the library is loaded late. */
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
