// Finds out whether an edit of a source file would bring a new type error, without writing the edit.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Observation } from '../../model/inputs.ts';
import { memoized } from '../../model/memoized.ts';
import { isInstalled, rootRelative } from '../../project/paths.ts';
import { Resolver } from '../../project/resolver.ts';
import { fingerprintOf } from '../fingerprint.ts';
import { halvesOf } from '../../model/halves.ts';
import { groupEdits, type EditGroup, type Span } from './edit-groups.ts';
import { inputsOfProgram } from './program-inputs.ts';
import type { CompilerError } from './protocol.ts';
import { nearestConfig, TypeChecker } from './type-checker.ts';

/** Unused names and unreachable code, which say nothing of a wrong value. */
const NO_TYPE_ERRORS = new Set([6133, 6138, 6192, 6196, 6198, 6199, 7027]);
const EXPORTS_FROM_ANOTHER = /\bexport\s+(?:type\s+)?[*{]/;

export interface Edit extends Span {
  code: string;
}

/** The checks of one source file. */
export interface FileEdits {
  /** Tells of each edit the first error that the program has with it and lacks without it. `text` is the file's on disk. */
  check<One extends Edit>(
    text: string,
    edits: readonly One[],
    onChecked: (edit: One, error: string | undefined) => void,
  ): Promise<void>;
  /** What the answers depend on. */
  inputs(): Observation[];
}

interface Program {
  config: string;
  /** Without those of installed packages. */
  files: string[];
  references: string[];
}

export class EditChecker {
  readonly began = Date.now();
  readonly #root: string;
  readonly #typescript: string;
  readonly #checker: TypeChecker;
  readonly #programOf = memoized(async (config: string): Promise<Program> => {
    const { files, references } = await this.#checker.programOf(config);
    return { config, files: files.filter((path) => !isInstalled(path)), references };
  });
  readonly #importersIn = memoized((program: Program) => importersIn(this.#root, program));

  constructor(root: string, typescript: string) {
    this.#root = root;
    this.#typescript = typescript;
    this.#checker = new TypeChecker(typescript, root);
  }

  /** Nothing if the nearest `tsconfig.json`, and those that it refers to, do not check the file. */
  async editsOf(path: string): Promise<FileEdits | undefined> {
    const nearest = nearestConfig(dirname(path));
    const program = nearest === undefined ? undefined : await this.#programWith(path, nearest);
    if (!program) return undefined;
    const errorsIn = (paths: string[], text?: string): Promise<CompilerError[]> =>
      this.#checker.errorsIn(program.config, paths, text === undefined ? [] : [[path, text]]);
    const before = memoized((paths: string[]) => errorsIn(paths));
    const [own, users] = [[path], memoized(() => usersOf(path, this.#importersIn(program)))];
    const newError = async (
      text: string,
      { edits, isLocal }: EditGroup<Edit>,
    ): Promise<string | undefined> => {
      const edited = edits.reduceRight(
        (all, { start, end, code }) => all.slice(0, start) + code + all.slice(end),
        text,
      );
      for (const paths of isLocal ? [own] : [own, users(undefined)]) {
        const error = paths.length > 0 && firstNew(await before(paths), await errorsIn(paths, edited));
        if (error) return error.message.split('\n')[0];
      }
      return undefined;
    };
    return {
      // Most edits bring no error, and a check costs the same for one edit as for many.
      check: async (text, edits, onChecked) => {
        const open = groupEdits(path, text, edits);
        for (let group = open.shift(); group; group = open.shift()) {
          const error = await newError(text, group);
          const { isLocal } = group;
          const halves = error === undefined ? [] : halvesOf(group.edits);
          if (halves.length > 0) open.unshift(...halves.map((half) => ({ edits: half, isLocal })));
          else for (const edit of group.edits) onChecked(edit, error);
        }
      },
      inputs: () => inputsOfProgram({ ...program, compiler: this.#typescript }, this.began),
    };
  }

  close(): void {
    this.#checker.close();
  }

  async #programWith(path: string, nearest: string): Promise<Program | undefined> {
    const configs = new Set([nearest]);
    // A set's iterator also visits what is added on the way.
    for (const config of configs) {
      const program = await this.#programOf(config);
      if (program.files.includes(path)) return program;
      for (const other of program.references)
        configs.add(other.endsWith('.json') ? other : join(other, 'tsconfig.json'));
    }
    return undefined;
  }
}

/** An edit moves the errors after it, so they are compared by file and code alone. */
function firstNew(
  before: readonly CompilerError[],
  after: readonly CompilerError[],
): CompilerError | undefined {
  const countIn = (errors: readonly CompilerError[], { path, code }: CompilerError): number =>
    errors.filter((other) => other.path === path && other.code === code).length;
  return after.find(
    (error) => !NO_TYPE_ERRORS.has(error.code) && countIn(after, error) > countIn(before, error),
  );
}

function importersIn(root: string, { files }: Program): Map<string, string[]> {
  const [resolver, importers] = [new Resolver(root), new Map<string, string[]>()];
  for (const path of files) {
    for (const specifier of fingerprintOf(path, readFileSync(path, 'utf8'))?.imports ?? []) {
      const found = resolver.resolve(rootRelative(root, path), specifier);
      const imported = found.kind === 'project' ? join(root, found.file) : undefined;
      if (imported && !importers.get(imported)?.push(path)) importers.set(imported, [path]);
    }
  }
  return importers;
}

/** The files that import a file, directly or through files that pass its exports on. */
function usersOf(path: string, importers: ReadonlyMap<string, string[]>): string[] {
  const users = new Set(importers.get(path));
  for (const user of users) {
    if (EXPORTS_FROM_ANOTHER.test(readFileSync(user, 'utf8')))
      for (const next of importers.get(user) ?? []) users.add(next);
  }
  return [...users].filter((user) => user !== path);
}
