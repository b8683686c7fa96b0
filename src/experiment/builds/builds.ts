// Tells which of the modules that tests load were built from a source file.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isScript } from '../../model/endings.ts';
import { isTestSide } from '../../model/test-side.ts';
import { projectFiles, textOf } from '../../project/files.ts';
import { isUnder, staysInside } from '../../project/paths.ts';
import { mapOf, type BuildMap } from './source-map.ts';

/** The names that a folder of build output may have. Some of them hold source in other projects. */
export const BUILD_FOLDER =
  /(?:^|\/)(?:dist|dist-\w+|build|built|lib|out|output|es|esm|cjs|compiled|\.output)\//;
const ALSO_SOURCE = /(?:^|\/)(?:lib|es|esm|cjs)$/;
const TYPESCRIPT = ['.ts', '.tsx', '.mts', '.cts'];

/** What a module was built from. */
type Origin =
  | { map: BuildMap }
  | { sibling: string }
  /** Without a map, any source of the package `home` may be in a script under `folder`. */
  | { home: string; folder: string };

/** The builds of one tree at one moment. Paths are root-relative. */
export class Builds {
  readonly #root: string;
  readonly #origins = new Map<string, Origin | undefined>();
  readonly #listings = new Map<string, string[]>();
  readonly #answers = new Map<string, boolean>();

  constructor(root: string) {
    this.#root = root;
  }

  isOutput(module: string): boolean {
    return this.#originOf(module) !== undefined;
  }

  mapOf(output: string): BuildMap | undefined {
    const origin = this.#originOf(output);
    return origin && 'map' in origin ? origin.map : undefined;
  }

  /** Whether a module may hold the code of a source. */
  holds(output: string, source: string): boolean {
    const origin = this.#originOf(output);
    if (!origin || output === source) return false;
    if ('map' in origin) return origin.map.files.includes(source);
    if ('sibling' in origin) return origin.sibling === source;
    const key = `${output}\0${source}`;
    if (!this.#answers.has(key)) this.#answers.set(key, this.#mayHold(output, origin, source));
    return this.#answers.get(key) === true;
  }

  #mayHold(output: string, { home, folder }: { home: string; folder: string }, source: string): boolean {
    const sources = this.#has(home, 'src') ? posix.join(home, 'src') : home;
    if (!isUnder(sources, source) || isUnder(folder, source) || isTestSide(source)) return false;
    if (this.#homeOf(posix.dirname(source)) !== home) return false;
    // A compiler gives each source a file of its own. A bundler may put it into any.
    const tail = `/${stemOf(posix.relative(sources, source))}`;
    const named = this.#scriptsIn(folder).filter((file) => stemOf(file).endsWith(tail));
    const leastDepth = Math.min(...named.map(depthOf));
    return named.length === 0 || (named.includes(output) && depthOf(output) === leastDepth);
  }

  #originOf(module: string): Origin | undefined {
    if (!this.#origins.has(module)) this.#origins.set(module, this.#find(module));
    return this.#origins.get(module);
  }

  #find(module: string): Origin | undefined {
    if (!/\.[cm]?js$/.test(module) || !staysInside(module)) return undefined;
    const map = mapOf(this.#root, module);
    if (map?.files.some((file) => file !== module && staysInside(file) && this.#has(file))) return { map };
    const sibling = TYPESCRIPT.map((ending) => stemOf(module) + ending).find((file) => this.#has(file));
    if (sibling) return { sibling };

    const found = BUILD_FOLDER.exec(module);
    if (!found) return undefined;
    const folder = module.slice(0, found.index + found[0].length - 1);
    const home = this.#homeOf(posix.dirname(folder));
    const sources = posix.join(home, 'src');
    if (isUnder(sources, folder)) return undefined;
    // The folder's name alone is no evidence. A source of the same name is, and so is a manifest that ships the folder.
    const hasNamesake = this.#scriptsIn(sources).some((file) =>
      stemOf(module).endsWith(`/${stemOf(posix.relative(sources, file))}`),
    );
    const isShipped =
      !ALSO_SOURCE.test(folder) &&
      textOf(join(this.#root, home, 'package.json')).includes(`${posix.relative(home, folder)}/`);
    return hasNamesake || isShipped ? { home, folder } : undefined;
  }

  /** The nearest package at or above a folder. */
  #homeOf(folder: string): string {
    return folder === '.' || this.#has(folder, 'package.json') ? folder : this.#homeOf(posix.dirname(folder));
  }

  #scriptsIn(folder: string): string[] {
    const files = this.#listings.get(folder) ?? projectFiles(this.#root, undefined, folder).filter(isScript);
    this.#listings.set(folder, files);
    return files;
  }

  #has(...parts: string[]): boolean {
    return existsSync(join(this.#root, ...parts));
  }
}

function stemOf(file: string): string {
  return file.slice(0, file.length - posix.extname(file).length);
}

function depthOf(file: string): number {
  return file.split('/').length;
}
