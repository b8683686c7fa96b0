import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { RunFacts } from '../model/facts.ts';
import type { InputRecord, Observation } from '../model/inputs.ts';
import type { CheckerMemory, Doubt, Input, SealedRecord } from '../model/record.ts';
import { UNREADABLE } from '../project/digests.ts';
import { isInstalled, isUnder, rootRelative } from '../project/paths.ts';
import { SETTINGS_FILE } from '../project/root.ts';
import type { Session } from '../runners/contract.ts';
import { isScript } from '../source/parse.ts';
import { fingerprintOnDisk, type CheckerContext } from './checker.ts';
import { Disk } from './disk.ts';
import { measure } from './measure.ts';
import { inputsSeen, Writes, type Seen } from './observed.ts';
import { questionsOfImport, questionsOfModule, type Question } from './resolution.ts';
import { questionsOfFolders, questionsOfWorkspace } from './surroundings.ts';
import { withTypesNarrowed } from './type-reach.ts';

const NAMES_PATH = /^(?:file|folder|entry|size|names|tree|import)$/;
/** Listing the project for every test file would cost more than the tests, so one listing serves a moment. */
const LISTING_LIFE_FACTOR = 20;

const listings = new WeakMap<CheckerContext, { files: readonly string[]; until: number }>();

/** All that the runs of one test file depended on. Called right after them. */
export function seal(
  runs: readonly RunFacts[],
  context: CheckerContext,
  memory: CheckerMemory,
): SealedRecord {
  const finished = runs.filter(({ ending }) => ending.kind === 'finished');
  const { workspace = '.', file = '' } = runs[0]?.file ?? {};
  const own: Question[] = [
    { kind: 'declared', key: file },
    { kind: 'workspace', key: posix.dirname(file) },
    // A file that failed to load may not be among the modules.
    { kind: 'file', key: file },
  ];
  const sealing = new Sealing(
    runs.map(({ inputs }) => inputs),
    workspace,
    context,
    memory,
  );
  // A run that was cut short never said which functions ran.
  const record = sealing.seal(own, finished.length === runs.length);
  return finished.length > 0 ? record : { ...record, doubt: { code: 'incomplete' } };
}

/** What a session's list of test files and its patterns depend on. */
export function sealListing(
  workspace: string,
  session: Session,
  context: CheckerContext,
  memory: CheckerMemory,
): SealedRecord {
  return new Sealing([session.inputs], workspace, context, memory).seal([], true);
}

/** What a verdict on committed code depends on: the settings, the installed packages and the versions. */
export function sealSurroundings(context: CheckerContext, memory: CheckerMemory): SealedRecord {
  return new Sealing([], '.', context, memory).seal([{ kind: 'file', key: SETTINGS_FILE }], true);
}

class Sealing {
  readonly #observations: Observation[];
  readonly #since: { name: number; content: number };
  readonly #workspace: string;
  readonly #context: CheckerContext;
  readonly #memory: CheckerMemory;
  readonly #disk: Disk;
  readonly #top: string;
  readonly #writes: Writes;
  readonly #inputs = new Map<string, Input>();
  #doubt: Doubt | undefined;

  constructor(
    records: readonly InputRecord[],
    workspace: string,
    context: CheckerContext,
    memory: CheckerMemory,
  ) {
    this.#observations = records.flatMap(({ observations }) => observations);
    this.#since = {
      name: Math.min(...records.map(({ namesSince = Infinity }) => namesSince)),
      content: Math.min(...records.map(({ since = Infinity }) => since)),
    };
    this.#workspace = workspace;
    this.#context = context;
    this.#memory = memory;
    this.#disk = new Disk(context, memory, recentListing(context, memory));
    this.#top = rootRelative(context.root, repositoryTop(context.root));
    this.#writes = new Writes(this.#observations);
  }

  seal(own: Question[], byFunction: boolean): SealedRecord {
    const observed = inputsSeen(this.#observations, this.#workspace, byFunction);
    for (const seen of withTypesNarrowed(observed, this.#disk)) this.#add(seen);
    const modules = [...this.#inputs.values()].filter(({ kind }) => kind === 'module');
    const folders = new Set([this.#workspace, ...modules.map(({ key }) => posix.dirname(key))]);
    const shared = [
      ...questionsOfWorkspace(this.#workspace, this.#top),
      ...questionsOfFolders(folders, this.#top, this.#disk),
    ];
    for (const question of [...own, ...this.#importQuestions(modules)]) this.#add(question);
    for (const question of shared) this.#add({ ...question, widened: 'shared' });
    return { inputs: [...this.#inputs.values()], doubt: this.#doubt };
  }

  #importQuestions(modules: readonly Input[]): Question[] {
    const { root } = this.#context;
    const spelled = modules.flatMap((module) => {
      const { key, digest } = module;
      const fingerprint = isScript(key)
        ? fingerprintOnDisk(this.#disk, key, digest, this.#memory)
        : undefined;
      if (!fingerprint) delete module.functions;
      return [
        ...questionsOfModule(key),
        ...(fingerprint?.imports ?? []).flatMap((name) => questionsOfImport(root, key, name)),
      ];
    });
    const computed = this.#observations.flatMap((seen) =>
      seen.kind === 'import' ? questionsOfImport(root, seen.path, seen.specifier) : [],
    );
    return [...spelled, ...computed];
  }

  #add({ by, digest: seen, ...input }: Seen): void {
    const { kind, key } = input;
    const identity = `${kind === 'module' ? 'file' : kind}\0${key}${kind === 'tree' ? input.widened : ''}`;
    const known = this.#inputs.get(identity);
    const isPath = kind === 'module' || NAMES_PATH.test(kind);
    const writers = isPath ? this.#writes.of(key) : [];
    if ((known && seen === undefined && !known.functions) || writers.includes('shared')) return;
    if (NAMES_PATH.test(kind) && !this.#inRepository(key)) return;
    if (seen === undefined && writers.length > 0) return;

    const digest = this.#measure(input, seen === undefined);
    if (seen !== undefined && seen !== digest) {
      // One process cannot know what another wrote for it.
      if (writers.some((writer) => writer !== by || by === 'child')) return;
      this.#doubt ??= { code: seen === '' ? 'incomplete' : 'changed-while-running', key };
    }
    if (digest === UNREADABLE) this.#doubt ??= { code: 'unreadable', key };
    if (!known) this.#inputs.set(identity, withoutBlanks({ ...input, digest: seen ?? digest }));
    // A module that was also read as a whole counts as a whole, and stays a module for its imports.
    else if (known.functions ? !input.functions : kind === 'module') {
      this.#inputs.set(
        identity,
        withoutBlanks({
          kind: 'module',
          key,
          digest: known.digest,
          widened: known.widened ?? input.widened ?? 'source-read',
        }),
      );
    }
  }

  /** An input that is first measured now must not have changed since the runs began. */
  #measure(input: Omit<Input, 'digest'>, first: boolean): string {
    this.#disk.onConsulted = !first
      ? undefined
      : (key, changedAt, part) => {
          if (changedAt > this.#since[part] && this.#writes.of(key).length === 0)
            this.#doubt ??= { code: 'changed-while-running', key };
        };
    const digest = measure(input, this.#disk, this.#context.settings);
    this.#disk.onConsulted = undefined;
    return digest;
  }

  #inRepository(path: string): boolean {
    const { root, stateDir } = this.#context;
    if (isUnder(rootRelative(root, stateDir), path)) return false;
    return isInstalled(path) || isUnder('.', rootRelative(join(root, this.#top), join(root, path)));
  }
}

function withoutBlanks(input: Input): Input {
  const { kind, key, digest, functions, own, widened } = input;
  return {
    kind,
    key,
    digest,
    ...(functions && { functions }),
    ...(own && { own }),
    ...(widened && { widened }),
  };
}

function recentListing(context: CheckerContext, memory: CheckerMemory): readonly string[] {
  const started = performance.now();
  const known = listings.get(context);
  if (known && known.until > started) return known.files;
  const files = new Disk(context, memory).files();
  listings.set(context, { files, until: started + LISTING_LIFE_FACTOR * (performance.now() - started) });
  return files;
}

function repositoryTop(root: string): string {
  for (let folder = root; ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
    if (dirname(folder) === folder) return root;
  }
}
