// Links the user's installed packages into an arm.
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
  type Dirent,
} from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { remove } from '../../process/held-files.ts';
import { entriesOf } from '../../project/files.ts';
import { link } from '../../project/links.ts';
import { readManifestData } from '../../project/manifest.ts';
import { liesIn, realPath, rootRelative, staysInside } from '../../project/paths.ts';
import { dependenciesOf, RUNTIME_MEMBERS, STORES } from './dependent-packages.ts';
import { placeInRepository, type WorkingTree } from './working-tree.ts';

/** One `node_modules` folder and its counterpart in an arm. */
export interface InstallPair {
  /** A real path. */
  live: string;
  arm: string;
}

/** Generated code that packages load by this name. The other hidden folders of an install are caches. */
const GENERATED = ['.prisma'];

/**
 * Gives an arm the user's installed packages. Each `node_modules` is a real folder of links, so
 * that caches land in the arm, and every link that leads into the repository leads into the arm.
 */
export class InstallLinks {
  readonly #live: WorkingTree;
  readonly #armTop: string;
  readonly #pairs: readonly InstallPair[];
  readonly #dependents: readonly string[];

  constructor(
    live: WorkingTree,
    armTop: string,
    pairs: readonly InstallPair[],
    dependents: readonly string[],
  ) {
    this.#live = live;
    this.#armTop = armTop;
    this.#pairs = pairs;
    this.#dependents = dependents;
  }

  create(): void {
    for (const { live, arm } of this.#pairs) this.#mirror(live, arm);
    for (const { arm } of this.#pairs) this.#replaceCopies(dirname(arm));
  }

  #mirror(live: string, arm: string): void {
    // A commit may hold a link of this name, and writing through it would reach the user's install.
    if (lstatSync(arm, { throwIfNoEntry: false })?.isDirectory() === false) remove(arm);
    mkdirSync(arm, { recursive: true });
    const tracked = new Set(entriesOf(arm).map(({ name }) => name));
    for (const entry of entriesOf(live).filter(({ name }) => !tracked.has(name)))
      this.#mirrorEntry(entry, join(live, entry.name), join(arm, entry.name));
  }

  #mirrorEntry(entry: Dirent, live: string, arm: string): void {
    const { name } = entry;
    const folder = basename(dirname(live));
    const copying = this.#isCopied(live);
    const listing =
      name === '.bin' || STORES.includes(name) || (name.startsWith('@') && folder === 'node_modules');
    const cache = folder === 'node_modules' && name.startsWith('.') && !listing && !GENERATED.includes(name);
    if (entry.isFile()) {
      if (folder === '.bin') this.#copyShim(live, arm);
      else copyFileSync(live, arm);
    } else if (cache) {
      return;
    } else if (entry.isSymbolicLink() && (!listing || placeInRepository(this.#live, targetOf(live)))) {
      const target = this.#repointed(targetOf(live));
      link(target, arm, () => copyFileSync(target, arm));
    } else if (listing || copying || (STORES.includes(folder) && name === 'node_modules')) {
      this.#mirror(live, arm);
    } else {
      link(live, arm);
    }
  }

  #isCopied(path: string): boolean {
    return this.#dependents.some((dependent) => liesIn(dependent, path));
  }

  #repointed(target: string): string {
    const place = placeInRepository(this.#live, target);
    if (place !== undefined) return join(this.#armTop, place);
    const pair = this.#pairs.find(({ live }) => target.startsWith(live + sep));
    return pair && this.#isCopied(target) ? pair.arm + target.slice(pair.live.length) : target;
  }

  /** The scripts that pnpm writes into `.bin` hold absolute paths. */
  #copyShim(live: string, arm: string): void {
    const spell = (path: string): string => Buffer.from(path + sep).toString('latin1');
    const text = readFileSync(live, 'latin1');
    const moved = text.includes('\0') ? text : text.split(spell(this.#live.top)).join(spell(this.#armTop));
    writeFileSync(arm, moved, { encoding: 'latin1', mode: statSync(live).mode });
  }

  /**
   * Replaces installed copies of the repository's own packages with links into the arm. Yarn's
   * `file:` and pnpm's injected dependencies are such copies, made at install time.
   */
  #replaceCopies(folder: string): void {
    for (const [name, range] of dependenciesOf(folder, [...RUNTIME_MEMBERS, 'devDependencies'])) {
      const [, protocol, path = ''] = /^(file|workspace):(.*)$/.exec(String(range)) ?? [];
      const installed = protocol && this.#installedFor(folder, name);
      if (!installed || this.#isOwn(realPath(installed))) continue;
      const source = protocol === 'file' ? resolve(folder, path) : this.#packageNamed(name);
      if (!source || !this.#isOwn(source) || !existsSync(join(source, 'package.json'))) continue;
      remove(installed);
      link(source, installed);
    }
  }

  #installedFor(folder: string, name: string): string | undefined {
    const plain = /^(?:@[^./][^/]*\/)?[^./][^/]*$/.test(name);
    const paths = plain ? [folder, this.#armTop].map((owner) => join(owner, 'node_modules', name)) : [];
    return paths.find((path) => existsSync(path) && this.#isOwn(realPath(dirname(path)), true));
  }

  #packageNamed(name: string): string | undefined {
    const options = {
      cwd: this.#armTop,
      ignore: '**/node_modules/**',
      followSymbolicLinks: false,
      absolute: true,
    };
    return globSync('**/package.json', options)
      .map((manifest) => dirname(manifest))
      .find((folder) => readManifestData(folder).name === name);
  }

  #isOwn(path: string, orInstalled = false): boolean {
    const place = rootRelative(this.#armTop, path);
    return staysInside(place) && (orInstalled || !place.split('/').includes('node_modules'));
  }
}

/** Where a link leads, even if nothing is there yet, as with the `bin` of a package that is not built. */
function targetOf(path: string): string {
  try {
    return realPath(path);
  } catch {
    const target = resolve(realPath(dirname(path)), readlinkSync(path));
    let existing = target;
    while (!existsSync(existing)) existing = dirname(existing);
    return join(realPath(existing), target.slice(existing.length));
  }
}
