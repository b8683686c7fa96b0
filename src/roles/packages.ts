// What the `package.json` files of a tree say about its product: its packages and their entry points.
import { posix } from 'node:path';
import { SCRIPT_ENDING } from '../model/endings.ts';
import { jsonObjectIn } from '../project/manifest.ts';
import { roleByName } from './names.ts';
import type { Tree } from './tree.ts';

const ENTRY_MEMBERS = ['main', 'module', 'browser', 'source', 'bin', 'exports'];
const OUTPUT_FOLDER = /^(?:dist|build|lib|out|esm|cjs)\/(?:(?:esm?|cjs|src)\/)?/;
const ENDINGS = ['.js', '.ts', '.tsx', '.jsx', '.mjs', '.mts', '.cjs', '.cts'];

export class Package {
  /** Root-relative. */
  readonly folder: string;
  /**
   * The files that the package names as entry points. For a build output, the source of the same name
   * stands in.
   */
  readonly entries: ReadonlySet<string>;
  /** Root-relative entry points with a `*`, without their endings. */
  readonly #patterns: string[];
  readonly #tree: Tree;

  constructor(tree: Tree, folder: string, manifest: Record<string, unknown>) {
    this.#tree = tree;
    this.folder = folder;
    const targets = ENTRY_MEMBERS.flatMap((member) => stringsIn(manifest[member])).map((target) =>
      posix.normalize(target),
    );
    this.entries = new Set(
      targets
        .flatMap((target) => [target, inSource(target)])
        .flatMap((path) => this.#scriptsAt(path))
        .filter((file) => !this.isOutput(file)),
    );
    // A bare `*` offers every file of the package, its tests too, and so says nothing.
    this.#patterns = targets
      .filter((target) => target.indexOf('*') > 0)
      .map((target) => posix.join(folder, inSource(target)).replace(SCRIPT_ENDING, ''));
  }

  /** Whether a file is built from others: it lies in `dist/`, or in a folder such as `build/` while `src/` has its namesake. */
  isOutput(file: string): boolean {
    const path = this.pathOf(file);
    return (
      path.startsWith('dist/') || (OUTPUT_FOLDER.test(path) && this.#scriptsAt(inSource(path)).length > 0)
    );
  }

  /** Whether an entry point such as `./src/*.js` covers a file. */
  offers(file: string): boolean {
    const path = file.replace(SCRIPT_ENDING, '');
    return this.#patterns.some((pattern) => {
      const [head = '', tail = ''] = pattern.split('*');
      return path.startsWith(head) && path.endsWith(tail);
    });
  }

  /** A file's path inside the package. The package's own name, such as `packages/build`, is no hint. */
  pathOf(file: string): string {
    return this.folder === '.' ? file : file.slice(this.folder.length + 1);
  }

  /** The scripts that a path inside the package may mean, whatever ending it has. */
  #scriptsAt(path: string): string[] {
    const stem = posix.join(this.folder, path).replace(SCRIPT_ENDING, '');
    return ENDINGS.flatMap((ending) => [stem + ending, posix.join(stem, `index${ending}`)]).filter((file) =>
      this.#tree.has(file),
    );
  }
}

/** The packages that make up the product. Those of fixtures, examples and test suites are left out. */
export class Packages {
  readonly #tree: Tree;
  readonly #byFolder = new Map<string, Package>();

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  /** The nearest package around a file. */
  of(file: string): Package {
    const folder = file.startsWith('../') ? '.' : posix.dirname(file);
    const found = this.#byFolder.get(folder) ?? this.#read(folder);
    this.#byFolder.set(folder, found);
    return found;
  }

  #read(folder: string): Package {
    const manifest = jsonObjectIn(this.#tree.text(posix.join(folder, 'package.json')));
    if (folder === '.') return new Package(this.#tree, folder, manifest ?? {});
    const outer = this.of(folder);
    return manifest && isProduct(outer.pathOf(folder), manifest)
      ? new Package(this.#tree, folder, manifest)
      : outer;
  }
}

function isProduct(path: string, manifest: Record<string, unknown>): boolean {
  const roleOfFolder = (folder: string): string => roleByName(posix.join(folder, 'index.js'));
  if (roleOfFolder(path) === 'source') return true;
  // Only among other packages, as in `packages/build`, may the folder's name be the name of a product.
  if (!path.includes('/') || roleOfFolder(posix.dirname(path)) !== 'source') return false;
  const isPublished = typeof manifest.name === 'string' && manifest.private !== true;
  return roleOfFolder(path) !== 'test' || isPublished;
}

function inSource(path: string): string {
  return path.replace(OUTPUT_FOLDER, 'src/');
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
