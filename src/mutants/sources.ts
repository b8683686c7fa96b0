import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Context } from '../experiment/context.ts';
import { matching } from '../freshness/measure.ts';
import type { Survey } from '../freshness/survey.ts';
import { Refusal } from '../model/refusal.ts';
import { isTestSide } from '../model/test-side.ts';
import { digestOf } from '../project/digests.ts';
import { differencesFrom } from '../project/git-differences.ts';
import { mergeBase, openRepository, readBlobs } from '../project/git.ts';
import { ignoredAmong } from '../project/ignored.ts';
import { Lines } from '../project/lines.ts';
import { isUnder } from '../project/paths.ts';
import { kindOf, realFile } from '../project/real-file.ts';
import { nearestWord } from '../project/suggestion.ts';
import { lineChanges } from '../source/line-changes.ts';
import { isScript } from '../source/parse.ts';
import { readEquivalents } from './equivalents.ts';
import { COMPONENT, mutantsOf } from './generate.ts';
import type { Mutant, Source } from './mutant.ts';
import { operatorNamed, OPERATORS } from './operators/index.ts';

export interface MutantScope {
  /** Root-relative. */
  paths?: readonly string[];
  /** Keep to mutants that start on a line which differs from the merge base with this ref. */
  against?: string;
}

export interface SkippedFile {
  file: string;
  reasonCode: 'not-a-script' | 'generated' | 'unparsable' | 'too-large' | 'not-source';
  reason: string;
}

export interface Chosen {
  sources: Source[];
  /** Those in scope. */
  mutants: Mutant[];
  skipped: SkippedFile[];
}

const NOT_SOURCE =
  /\.d\.[cm]?ts$|(?:^|\/)(?:\.[^/]+|[^/]+\.(?:config|conf|workspace|bench|stories|setup)(?:\.\w+)*\.[cm]?[jt]sx?$)/;
/** Unless they are asked for by name. */
const BESIDE_SOURCE =
  /^(?:(?!(?:src|lib|app)\/)[^/]+\/)*?(?:docs?|examples?|bench(?:marks?)?|scripts|playgrounds?|vendor|dist|build|coverage)\//;
const GENERATED =
  /^[^]{0,500}?(?:\/\/|\/?\*|<!--)[^\n]*(?:@generated|do not edit|auto-?generated|generated (?:by|from|file))/i;

/** The project's source in scope, with its mutants. Throws a `Refusal` for a bad ref or setting. */
export async function chooseMutants(
  context: Context,
  survey: Survey,
  { paths, against }: MutantScope,
): Promise<Chosen> {
  const { root, settings, workspace } = context;
  const { include, exclude, logging } = settings.mutate;
  const operators = operatorsOf(settings.mutate.operators);
  const changed = against === undefined ? undefined : await changedLines(root, against);
  const [isIncluded, isExcluded] = [matching(include ?? ['**']), matching(exclude)];
  const tests = new Set(survey.suites().flatMap(({ files }) => files.map(({ file }) => file)));
  const isNamed = (file: string): boolean =>
    include !== undefined ||
    !!paths?.some((path) => path !== '.' && BESIDE_SOURCE.test(`${path}/`) && isUnder(path, file));
  const inScope = survey.checker
    .files()
    .filter(
      (file) =>
        (changed?.has(file) ?? true) &&
        (paths?.some((path) => isUnder(path, file)) ?? true) &&
        isUnder(workspace ?? '.', file),
    )
    .filter((file) => isIncluded(file) && !isExcluded(file) && !isTestSide(file));
  const ignored = await ignoredAmong(root, inScope);
  const equivalents = readEquivalents(root);
  const chosen: Chosen = { sources: [], mutants: [], skipped: [] };

  for (const file of inScope.filter((one) => !ignored.has(one))) {
    const asked = changed !== undefined || paths?.includes(file);
    const isSource =
      !NOT_SOURCE.test(file) && (isNamed(file) || !BESIDE_SOURCE.test(file)) && realFile(root, file) === file;
    const source =
      !isScript(file) && !COMPONENT.test(file)
        ? skip(file, 'not-a-script', `${posix.extname(file) || 'Such'} files are not mutated.`)
        : isSource
          ? sourceOf(root, file, logging)
          : skip(
              file,
              'not-source',
              'It is a config, a declaration of types, a link or no part of the product.',
            );
    if ('reasonCode' in source) {
      if (asked || source.reasonCode === 'unparsable' || source.reasonCode === 'too-large')
        chosen.skipped.push(source);
      continue;
    }
    // A runner may collect a test file by a pattern of its own, or a source file for the tests that stand in it.
    if (tests.has(file) && !/^export\b/m.test(source.text)) continue;
    const isChanged = changed?.get(file)?.(source.text);
    const wanted = source.mutants.filter(
      ({ line, operator }) => operators.has(operator) && (isChanged?.(line) ?? true),
    );
    for (const mutant of wanted) {
      const reason = equivalents.get(mutant.id);
      if (reason !== undefined) mutant.ignored = { code: 'equivalent', reason };
      chosen.mutants.push(mutant);
    }
    if (wanted.length > 0) chosen.sources.push(source);
  }
  return chosen;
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

function skip(file: string, reasonCode: SkippedFile['reasonCode'], reason: string): SkippedFile {
  return { file, reasonCode, reason };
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
  const isCode = (file: string): boolean => isScript(file) || COMPONENT.test(file);
  const blobs = await readBlobs(
    repository,
    differences.flatMap(({ file, before, oldId }) =>
      before === 'file' && oldId && isCode(file) ? [oldId] : [],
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
        return (line) =>
          changes.some((change) => change.line <= line && line < change.line + change.added.length);
      };
      return [file, linesIn];
    }),
  );
}
