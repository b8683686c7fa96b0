// The files of one tree and who refers to whom, read on demand and without running anything.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isScript } from '../model/endings.ts';
import { projectFiles } from '../project/files.ts';
import { kindOf } from '../project/real-file.ts';
import { Resolver, type Resolution } from '../project/resolver.ts';
import { stemOf } from './names.ts';
import { ScriptFacts } from './script-facts.ts';

const MARKUP = /\.(?:vue|svelte|astro|html|mdx)$/;
const HIDDEN_FOLDER = /(?:^|\/)\.[^/]+\//;
/** A quoted word that follows `from`, `import` or `require`, or that begins as a path or an alias does. */
const REFERENCE =
  /\b(?:from|import|require)\s*\(?\s*['"`]([^\s'"`]{1,300})['"`]|['"`]((?:\.{1,2}\/|[@~#])[^\s'"`]{1,300})['"`]/g;

export interface TreeOptions {
  /** The tree's root-relative files, if the caller has listed them already. */
  files?: readonly string[];
  /** The last text of each script that has been deleted. */
  deleted?: ReadonlyMap<string, string>;
}

interface Reference {
  from: string;
  specifier: string;
}

/** Files are root-relative. A `Tree` remembers what it has read, so make a new one after an edit. */
export class Tree {
  readonly #root: string;
  readonly #options: TreeOptions;
  readonly #resolver: Resolver;
  readonly #texts = new Map<string, string | undefined>();
  readonly #facts = new Map<string, ScriptFacts>();
  readonly #incoming = new Map<string, Reference[]>();
  readonly #resolved = new Map<Reference, Resolution>();
  #code: string[] | undefined;
  #byStem: Map<string, Reference[]> | undefined;

  constructor(root: string, options: TreeOptions = {}) {
    this.#root = root;
    this.#options = options;
    this.#resolver = new Resolver(root);
  }

  has(file: string): boolean {
    return kindOf(join(this.#root, file)) === 'file';
  }

  text(file: string): string | undefined {
    if (!this.#texts.has(file)) this.#texts.set(file, this.#options.deleted?.get(file) ?? this.#read(file));
    return this.#texts.get(file);
  }

  facts(file: string): ScriptFacts {
    const facts =
      this.#facts.get(file) ?? new ScriptFacts(file, isScript(file) ? this.text(file) : undefined);
    this.#facts.set(file, facts);
    return facts;
  }

  /** The code that imports a file or spells out its relative path, if only in a comment or a type. */
  importersOf(file: string): string[] {
    return this.#referencesTo(file).map(({ from }) => from);
  }

  /** Whether one of a file's importers refers to it in code that runs. */
  importsAtRunTime(importer: string, file: string): boolean {
    const { strings } = this.facts(importer);
    return this.#referencesTo(file).some(
      ({ from, specifier }) => from === importer && (strings?.has(specifier) ?? true),
    );
  }

  /** The project's files that a file refers to. */
  importsOf(file: string): string[] {
    return this.#referencesIn(file).flatMap(({ specifier }) => {
      const found = this.#resolver.resolve(file, specifier);
      return found.kind === 'project' ? [found.file] : [];
    });
  }

  /** The code with a string that has this name as one part of a path. */
  namersOf(name: string): string[] {
    const hasName = (text: string): boolean => text.split(/[\\/]/).includes(name);
    return this.#codeFiles().filter(
      (file) => this.text(file)?.includes(name) && [...(this.facts(file).strings ?? [name])].some(hasName),
    );
  }

  #referencesTo(file: string): Reference[] {
    // An import may name a folder or a package in place of the file.
    const stems = new Set([stemOf(file), ...posix.dirname(file).split('/'), '.', '..']);
    const references =
      this.#incoming.get(file) ??
      [...stems]
        .flatMap((stem) => this.#references().get(stem) ?? [])
        .filter((reference) => reference.from !== file && this.#leadsTo(reference, file));
    this.#incoming.set(file, references);
    return references;
  }

  #leadsTo(reference: Reference, file: string): boolean {
    const { from, specifier } = reference;
    const found = this.#resolved.get(reference) ?? this.#resolver.resolve(from, specifier);
    this.#resolved.set(reference, found);
    if (found.kind !== 'unresolved') return found.kind === 'project' && found.file === file;
    // The file is deleted, or only the runner's config knows the alias, so the rest of the path has to do.
    const isRelative = specifier.startsWith('.');
    const [, rest] = /^[^/]+\/(.+)$/.exec(specifier) ?? [];
    if (!isRelative && rest === undefined) return false;
    const wanted = withoutEnding(isRelative ? posix.join(posix.dirname(from), specifier) : `/${rest}`);
    return isRelative ? withoutEnding(file) === wanted : withoutEnding(`/${file}`).endsWith(wanted);
  }

  #references(): Map<string, Reference[]> {
    if (this.#byStem) return this.#byStem;
    this.#byStem = new Map();
    for (const reference of this.#codeFiles().flatMap((file) => this.#referencesIn(file))) {
      const stem = stemOf(reference.specifier.replace(/^#|\?.*$/g, ''));
      const alike = this.#byStem.get(stem) ?? [];
      alike.push(reference);
      this.#byStem.set(stem, alike);
    }
    return this.#byStem;
  }

  /**
   * Finds references by searching the text, since parsing every file of a large project would take too
   * long.
   */
  #referencesIn(from: string): Reference[] {
    return Array.from((this.text(from) ?? '').matchAll(REFERENCE), ([, imported, path]) => ({
      from,
      specifier: imported ?? path ?? '',
    })).filter(({ specifier }) => !specifier.includes('\0'));
  }

  #codeFiles(): string[] {
    return (this.#code ??= (this.#options.files ?? projectFiles(this.#root)).filter(
      (file) => isCode(file) && !HIDDEN_FOLDER.test(file),
    ));
  }

  #read(file: string): string | undefined {
    try {
      return this.has(file) ? readFileSync(join(this.#root, file), 'utf8') : undefined;
    } catch {
      // A file that may not be read refers to nothing.
      return undefined;
    }
  }
}

/** Whether a file can import others. */
export function isCode(file: string): boolean {
  return isScript(file) || MARKUP.test(file);
}

function withoutEnding(path: string): string {
  return path.replace(/(?:\/index)?(?:\.[cm]?[jt]sx?)?$/, '');
}
