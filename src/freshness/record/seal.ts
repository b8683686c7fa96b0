// Seals a record: turns the observations of a test file's runs into the inputs, with digests, that
// its result depends on.
import { join, posix } from 'node:path';
import { isScript } from '../../model/endings.ts';
import type { RunFacts } from '../../model/facts.ts';
import type { InputRecord, Observation } from '../../model/inputs.ts';
import type { CheckerMemory, Doubt, Input, InputKind, SealedRecord, Seen } from '../../model/record.ts';
import { UNREADABLE } from '../../project/digests.ts';
import { isInstalled, isUnder, rootRelative } from '../../project/paths.ts';
import { isPnpPackagePath } from '../../project/plug-and-play.ts';
import { Resolver } from '../../project/resolver.ts';
import { SETTINGS_FILE } from '../../project/root.ts';
import type { Session } from '../../runners/contract.ts';
import { fingerprintOnDisk, type CheckerContext } from '../check/checker.ts';
import { Disk } from '../check/disk.ts';
import { inputsOfFailedLookup, type Lookup } from './failed-lookups.ts';
import { repositoryTopOf } from '../check/git-state.ts';
import { measure } from '../check/measure.ts';
import { inputsSeen, Writes } from './observed.ts';
import { questionsOfImport, questionsOfModule, type InputKey } from './resolution.ts';
import { questionsOfFolders, questionsOfWorkspace } from './implicit-inputs.ts';
import { withTypesNarrowed } from './type-reach.ts';
import { CACHE } from '../check/walk.ts';

const KINDS_KEYED_BY_PATH = new Set<InputKind>([
  'file',
  'manifest',
  'folder',
  'entry',
  'size',
  'status',
  'names',
  'tree',
  'import',
]);
const MISSING_MODULE = /^(?:ERR_)?MODULE_NOT_FOUND$/;
/**
 * A list of the project's files is reused for this many times as long as it took to make. A new
 * list for every test file would cost more than the tests.
 */
const LISTING_LIFE_FACTOR = 20;

/** How the runs of a test file went, as far as that decides what they depended on. */
interface Course {
  /** If given, the reason why every module counts as a whole and not by the functions that ran. */
  whole?: 'cut-short' | 'load-failed';
  hasErrors?: boolean;
  /** True if the file did not load because a module was missing. */
  lacksModule?: boolean;
}

const listings = new WeakMap<CheckerContext, { files: readonly string[]; until: number }>();

/**
 * Records all that the runs of one test file depended on. Call this right after the runs, because
 * it reads the disk.
 */
export function seal(
  runs: readonly RunFacts[],
  context: CheckerContext,
  memory: CheckerMemory,
): SealedRecord {
  const finished = runs.filter(({ ending }) => ending.kind === 'finished');
  const { workspace = '.', file = '' } = runs[0]?.file ?? {};
  const own: InputKey[] = [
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
  const record = sealing.seal(own, courseOf(runs));
  return finished.length > 0 ? record : { ...record, doubt: { code: 'incomplete' } };
}

/**
 * Only a run without a mutation counts as a failure to load, because a mutation that does not load
 * says nothing about the files on disk.
 */
function courseOf(runs: readonly RunFacts[]): Course {
  const plain = runs.filter(({ applied }) => applied.length === 0);
  const loadErrors = plain.flatMap(({ errors }) => errors.filter(({ phase }) => phase === 'load'));
  // A run that was cut short never said which functions ran.
  const isCutShort = runs.some(({ ending }) => ending.kind !== 'finished');
  return {
    whole: loadErrors.length > 0 ? 'load-failed' : isCutShort ? 'cut-short' : undefined,
    hasErrors: plain.some((run) => [run, ...run.tests].some(({ errors }) => errors.length > 0)),
    lacksModule: loadErrors.some(({ code = '' }) => MISSING_MODULE.test(code)),
  };
}

/** What a session's list of test files and its patterns depend on. */
export function sealListing(
  workspace: string,
  session: Session,
  context: CheckerContext,
  memory: CheckerMemory,
): SealedRecord {
  return new Sealing([session.inputs], workspace, context, memory).seal([], {});
}

/** What a finding depends on that comes from no run of tests, such as that of a type check. */
export function sealInputs(
  inputs: InputRecord,
  context: CheckerContext,
  memory: CheckerMemory,
): SealedRecord {
  return new Sealing([inputs], '.', context, memory).seal([], {});
}

/** What a verdict on committed code depends on: the settings, the installed packages and the versions. */
export function sealSurroundings(context: CheckerContext, memory: CheckerMemory): SealedRecord {
  return new Sealing([], '.', context, memory).seal([{ kind: 'file', key: SETTINGS_FILE }], {});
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
    this.#top = rootRelative(context.root, repositoryTopOf(context.root) ?? context.root);
    this.#writes = new Writes(this.#observations);
  }

  seal(own: InputKey[], course: Course): SealedRecord {
    const place = { root: this.#context.root, workspace: this.#workspace, top: this.#top };
    const observed = inputsSeen(this.#observations, place, course.whole, (file) => this.#disk.digest(file));
    for (const seen of withTypesNarrowed(observed, this.#disk)) this.#add(seen);
    const modules = [...this.#inputs.values()].filter(({ kind }) => kind === 'module');
    const folders = new Set([this.#workspace, ...modules.map(({ key }) => posix.dirname(key))]);
    const configs = this.#observations.flatMap((seen) => (seen.kind === 'compiler-config' ? seen.path : []));
    const shared = [
      ...questionsOfWorkspace(this.#workspace, this.#top),
      ...questionsOfFolders(folders, configs, this.#top, this.#disk),
    ];
    const imports = this.#importsOf(modules);
    const asked = [
      ...modules.flatMap(({ key }) => questionsOfModule(key)),
      ...imports.flatMap(({ path, specifier }) => questionsOfImport(place.root, path, specifier)),
    ];
    for (const question of [...own, ...asked, ...this.#inputsOfFailedLookups(imports, course)])
      this.#add(question);
    for (const question of shared) this.#add({ ...question, widened: 'shared' });
    return { inputs: [...this.#inputs.values()], doubt: this.#doubt };
  }

  /** What the project's modules import, spelled out or computed. */
  #importsOf(modules: readonly Input[]): Lookup[] {
    const spelled = modules.flatMap((module) => {
      const { key, digest } = module;
      const fingerprint = isScript(key)
        ? fingerprintOnDisk(this.#disk, key, digest, this.#memory)
        : undefined;
      if (!fingerprint) delete module.functions;
      return (fingerprint?.imports ?? []).map((specifier) => ({ path: key, specifier }));
    });
    return [...spelled, ...this.#observations.filter((seen) => seen.kind === 'import')];
  }

  #inputsOfFailedLookups(imports: readonly Lookup[], { hasErrors = false, lacksModule }: Course): Seen[] {
    const { root } = this.#context;
    const failed: Lookup[] = this.#observations.filter((seen) => seen.kind === 'unresolved');
    if (hasErrors) {
      // Look up each import again, because the failures of some resolvers cannot be observed.
      const resolver = new Resolver(root);
      failed.push(
        ...imports.filter(({ path, specifier }) => resolver.resolve(path, specifier).kind === 'unresolved'),
      );
    }
    if (lacksModule && failed.length === 0) this.#doubt ??= { code: 'incomplete' };
    return failed.flatMap((lookup) => inputsOfFailedLookup(lookup, root, this.#top, hasErrors));
  }

  #add({ by, digest: seen, ...input }: Seen): void {
    const { kind, key, member = '', orAbsent } = input;
    const identity = `${kind === 'module' ? 'file' : kind}\0${key}\0${kind === 'tree' ? input.widened : member}`;
    // Only Yarn's own file can read these, and that file is an input.
    if (isPnpPackagePath(key)) return;
    const known = this.#inputs.get(identity);
    const isPath = kind === 'module' || KINDS_KEYED_BY_PATH.has(kind);
    const writers = isPath || kind === 'git' ? this.#writes.of(key) : [];
    if ((known && seen === undefined && !known.functions) || writers.includes('shared')) return;
    if (KINDS_KEYED_BY_PATH.has(kind) && !this.#inRepository(key)) return;
    if (seen === undefined && writers.length > 0 && !orAbsent) return;

    const digest = this.#measure(input, seen === undefined && !orAbsent);
    if (seen !== undefined && seen !== digest) {
      if (kind === 'status' && this.#writes.hasTouched(key)) return;
      // A file that one process of the run wrote for another is no input, and its change is no
      // reason for doubt.
      if (writers.some((writer) => writer !== by || by === 'child')) return;
      this.#doubt ??= { code: seen === '' ? 'incomplete' : 'changed-while-running', key };
    }
    if (digest === UNREADABLE) this.#doubt ??= { code: 'unreadable', key };
    if (!known) this.#inputs.set(identity, withoutBlanks({ ...input, digest: seen ?? digest }));
    // If a module was also read as a file, any edit to it counts. It keeps the kind `module`, so
    // that its imports are still followed.
    else if (known.functions ? !input.functions : kind === 'module') {
      this.#inputs.set(
        identity,
        withoutBlanks({
          kind: 'module',
          key,
          digest: known.digest,
          widened: (known.functions ? undefined : known.widened) ?? input.widened ?? 'source-read',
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
    if (isUnder(rootRelative(root, stateDir), path) || CACHE.test(path)) return false;
    return isInstalled(path) || isUnder('.', rootRelative(join(root, this.#top), join(root, path)));
  }
}

function withoutBlanks(input: Input): Input {
  const { kind, key, digest, functions, own, member, orAbsent, widened } = input;
  return {
    kind,
    key,
    digest,
    ...(functions && { functions }),
    ...(own && { own }),
    ...(member && { member }),
    ...(orAbsent && { orAbsent }),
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
