// Chooses the files and the mutants that `mutate` tries, and accounts for the paths that have none.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Context } from '../experiment/context.ts';
import type { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { isScript } from '../model/endings.ts';
import { Refusal } from '../model/refusal.ts';
import { digestOf } from '../project/digests.ts';
import { differencesFrom } from '../project/git/differences.ts';
import { mergeBase, openRepository, readBlobs } from '../project/git/repository.ts';
import { ignoredAmong } from '../project/git/ignored.ts';
import { Lines } from '../project/lines.ts';
import { matching } from '../project/matching.ts';
import { isUnder } from '../project/paths.ts';
import { kindOf, realFile } from '../project/real-file.ts';
import { nearestWord } from '../project/suggestion.ts';
import { FileRoles } from '../roles/file-roles.ts';
import { isSetApartByFolder } from '../roles/names.ts';
import type { FileRole } from '../roles/role.ts';
import { Tree } from '../roles/tree.ts';
import { isAddedBy, lineChanges } from '../source/line-changes.ts';
import { readEquivalents } from './equivalents.ts';
import { COMPONENT, mutantsOf } from './generate.ts';
import type { Mutant, Source } from './mutant.ts';
import { operatorNamed, OPERATORS } from './operators/index.ts';
import { skip, skipForRole, type SkippedFile } from './skipped.ts';
import { statementsOf, statementsOn, type Statement } from './statements.ts';

export interface MutantScope {
  /** Root-relative. */
  paths?: readonly string[];
  /** Keep to mutants that start on a line which differs from the merge base with this ref. */
  against?: string;
  /** By file among `paths`, the lines to keep to. */
  lines?: ReadonlyMap<string, (line: number) => boolean>;
  /** Keep to the mutants whose ids begin with one of these. */
  ids?: readonly string[];
  /** Keep to these files. Unlike `paths`, this is no user's word that a file is source. */
  within?: ReadonlySet<string>;
  /** Also choose statements: those on the chosen lines, or all those of each file in scope. */
  statements?: 'chosen-lines' | 'whole-files';
}

export interface Chosen {
  sources: Source[];
  /** The mutants that are in scope. */
  mutants: Mutant[];
  /** The statements that are to be traced. */
  statements: Statement[];
  /** Those of them that lie on the chosen lines. */
  onChosenLines: Set<Statement>;
  /** The files without mutants that are worth reporting. */
  skipped: SkippedFile[];
  /** Every file in scope that has no mutants. */
  passedOver: SkippedFile[];
}

/**
 * A file skipped for one of these reasons is always reported, because it may be source that got no
 * mutants.
 */
const ALWAYS_TOLD = new Set<SkippedFile['reasonCode']>(['unparsable', 'too-large', 'role-in-doubt']);
/** An id may be shortened to this many characters. */
const SHORTEST_ID = 6;
const GENERATED =
  /^[^]{0,500}?(?:\/\/|\/?\*|<!--)[^\n]*(?:@generated|do not edit|auto-?generated|generated (?:by|from|file))/i;

/**
 * The project's source in scope, with its mutants. `known` are sources that need not be read again.
 * Throws a `Refusal` for a bad ref or setting.
 */
export async function chooseMutants(
  context: Context,
  snapshot: ProjectSnapshot,
  { paths, against, lines, ids, within, statements }: MutantScope,
  known: readonly Source[] = [],
): Promise<Chosen> {
  const { root, settings, workspace = '.' } = context;
  const { include, exclude, logging } = settings.mutate;
  const operators = operatorsOf(settings.mutate.operators);
  const changed = against === undefined ? undefined : await changedLines(root, against);
  const [isIncluded, isExcluded] = [matching(include ?? ['**']), matching(exclude)];
  const roles = rolesOf(root, snapshot);
  const inScope = snapshot.checker
    .files()
    .filter((file) => (changed?.has(file) ?? true) && (paths?.some((path) => isUnder(path, file)) ?? true))
    .filter((file) => isUnder(workspace, file) && (within?.has(file) ?? true));
  const isWanted = (file: string): boolean => isIncluded(file) && !isExcluded(file);
  const ignored = await ignoredAmong(root, inScope.filter(isWanted));
  const equivalents = readEquivalents(root);
  const read = new Map(known.map((source) => [source.file, source]));

  /** A user may ask for a file whose role is in doubt, or for a folder such as `scripts/`. */
  const isAskedFor = (file: string, { role, inDoubt }: FileRole): boolean => {
    if (role === 'test') return inDoubt && !!paths?.includes(file);
    const namesItsFolder = (path: string): boolean =>
      isUnder(path, file) && isSetApartByFolder(`${path}/a.js`);
    return isSetApartByFolder(file) && (include !== undefined || !!paths?.some(namesItsFolder));
  };
  const sourceAt = (file: string): Source | SkippedFile => {
    if (!isWanted(file))
      return skip(file, 'not-included', 'The `mutate` settings in redproof.json leave it out.');
    if (ignored.has(file)) return skip(file, 'not-included', 'Git ignores it.');
    if (!isMutable(file))
      return skip(file, 'not-a-script', `${posix.extname(file) || 'Such'} files are not mutated.`);
    const role = roles.roleOf(file);
    if (role.role !== 'source' && !isAskedFor(file, role)) return skipForRole(file, role);
    if (realFile(root, file) !== file) return skip(file, 'not-source', 'It is a link to another file.');
    return read.get(file) ?? sourceOf(root, file, logging);
  };

  const passedOver: SkippedFile[] = [];
  const chosen: Chosen = {
    sources: [],
    mutants: [],
    statements: [],
    onChosenLines: new Set(),
    skipped: [],
    passedOver,
  };
  for (const file of inScope) {
    const source = sourceAt(file);
    if ('reasonCode' in source) {
      passedOver.push(source);
      continue;
    }
    const isChanged = changed?.get(file)?.(source.text);
    const isChosen = (line: number): boolean =>
      (isChanged?.(line) ?? true) && (lines?.get(file)?.(line) ?? true);
    const wanted = source.mutants.filter(
      ({ id, line, operator }) =>
        operators.has(operator) && isChosen(line) && (ids?.some((start) => id.startsWith(start)) ?? true),
    );
    const all = statements ? (source.statements ??= statementsOf(file, source.text)) : [];
    const onLines = statements ? statementsOn({ text: source.text, statements: all }, isChosen) : [];
    const traced = statements === 'whole-files' ? all : onLines;
    for (const statement of traced) chosen.statements.push(statement);
    for (const statement of onLines) chosen.onChosenLines.add(statement);
    for (const mutant of wanted) {
      const reason = equivalents.get(mutant.id);
      if (reason !== undefined) mutant.ignored = { code: 'equivalent', reason };
      chosen.mutants.push(mutant);
    }
    if (wanted.length + traced.length > 0) chosen.sources.push(source);
    const part = lines?.has(file) ? 'chosen lines' : isChanged ? 'changed lines' : 'code';
    if (wanted.length === 0)
      passedOver.push(skip(file, 'not-mutable', `No operator in use applies to its ${part}.`));
  }

  const emptyPaths = [...new Set(paths)].filter(
    (path) => !chosen.mutants.some(({ file }) => isUnder(path, file)),
  );
  const isWorthTelling = ({ file, reasonCode }: SkippedFile): boolean => {
    if (ALWAYS_TOLD.has(reasonCode) || emptyPaths.includes(file)) return true;
    if (reasonCode === 'not-included') return false;
    if (isMutable(file) && emptyPaths.some((path) => isUnder(path, file))) return true;
    // With `--against`, every changed file that was skipped is reported, except test code.
    return changed !== undefined && reasonCode !== 'not-mutable' && !roles.isTestCode(file);
  };
  const skipEmptyPath = (path: string): SkippedFile => {
    if (!isUnder(workspace, path) && !isUnder(path, workspace))
      return skip(path, 'not-included', `It lies outside the workspace ${workspace}.`);
    return skip(path, 'not-mutable', `It holds no ${changed ? 'changed ' : ''}source that can be mutated.`);
  };
  chosen.skipped = [
    ...emptyPaths.filter((path) => !inScope.includes(path)).map(skipEmptyPath),
    ...passedOver.filter(isWorthTelling),
  ];
  return chosen;
}

/** The one mutant whose id begins with `id`. Throws a `Refusal` if there is none, or several. */
export function mutantWithId(mutants: readonly Mutant[], id: string): Mutant {
  const [mutant, other] = mutants.filter((one) => id.length >= SHORTEST_ID && one.id.startsWith(id));
  if (mutant && !other) return mutant;
  throw new Refusal(
    'unknown-id',
    `${other ? 'Several mutants have' : 'No mutant has'} the id "${id}". An id lasts while its function is unchanged.`,
    'Run `redproof mutate` for the present ids.',
  );
}

/**
 * Only a runner's listing counts as evidence. The test files of a launch without a listing are guessed by
 * name.
 */
export function rolesOf(root: string, snapshot: ProjectSnapshot): FileRoles {
  const runners = snapshot
    .allLaunchFiles()
    .flatMap(({ listing, files }) => (listing ? [{ ...listing, testFiles: files }] : []));
  return new FileRoles(new Tree(root, { files: snapshot.checker.files() }), runners);
}

function isMutable(file: string): boolean {
  return isScript(file) || COMPONENT.test(file);
}

function sourceOf(root: string, file: string, logging: readonly string[]): Source | SkippedFile {
  let bytes: Buffer;
  try {
    bytes = readFileSync(join(root, file));
  } catch {
    return skip(file, 'unparsable', 'It cannot be read.');
  }
  const text = bytes.toString();
  if (GENERATED.test(text) || /\.min\.js$|\.(?:generated|gen)\.\w+$|(?:^|\/)_*generated_*\//.test(file))
    return skip(file, 'generated', 'It is generated.');
  const mutants = mutantsOf(file, text, logging);
  if (Array.isArray(mutants)) return { file, text, digest: digestOf(bytes), mutants };
  if (mutants.kind === 'opaque')
    return skip(file, 'too-large', 'It is larger than the limit of 5 MiB, or nested too deeply to parse.');
  return skip(
    file,
    'unparsable',
    `It does not parse at line ${new Lines(text).at(mutants.offset).line}: ${mutants.message}`,
  );
}

function operatorsOf(names: readonly string[] | undefined): Set<string> {
  const known = OPERATORS.map(({ name }) => name);
  return new Set(
    (names ?? known).map((name) => {
      const operator = operatorNamed(name);
      if (operator) return operator;
      const meant = nearestWord(name, known);
      throw new Refusal(
        'bad-settings',
        'redproof.json: `operators` names one that does not exist.',
        meant ? `Did you mean "${meant}"?` : `Choose from ${known.join(', ')}.`,
      );
    }),
  );
}

/** For each changed file: given its text, which of its lines are new. */
async function changedLines(
  root: string,
  ref: string,
): Promise<Map<string, (text: string) => (line: number) => boolean>> {
  const repository = await openRepository(root);
  const differences = await differencesFrom(repository, await mergeBase(repository, ref));
  const blobs = await readBlobs(
    repository,
    differences.flatMap(({ file, before, oldId }) =>
      before === 'file' && oldId && isMutable(file) ? [oldId] : [],
    ),
  );
  const present = differences.filter(({ file }) => kindOf(join(root, file)) === 'file');
  return new Map(
    present.map(({ file, oldId }) => {
      // A file that was moved keeps its name.
      const moved = differences.find(
        (other) => !other.after && posix.basename(other.file) === posix.basename(file),
      );
      const linesIn = (text: string): ((line: number) => boolean) => {
        const changes = lineChanges(blobs.get(oldId ?? moved?.oldId ?? '') ?? '', text);
        return (line) => isAddedBy(changes, line);
      };
      return [file, linesIn];
    }),
  );
}
