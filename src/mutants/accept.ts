// Turns a mutant into a named defect, so that `prove` keeps checking that a test detects it.
import { join } from 'node:path';
import type { Definition } from '../definitions/definition.ts';
import { editsOf, plainText } from '../definitions/edits.ts';
import { withLf } from '../definitions/source-text.ts';
import { idFrom } from '../definitions/write.ts';
import { sameName, type TestFile, type TestName } from '../model/identity.ts';
import { Refusal } from '../model/refusal.ts';
import { kindOf } from '../project/real-file.ts';
import type { MutantStore } from './store.ts';
import type { Mutant, Source } from './mutant.ts';
import type { MutantResult } from './result.ts';

type KnownTest = TestFile & TestName;

const SHOWN_LENGTH = 60;
const SEPARATOR = / [>›] |::/;
const HOW_TO_NAME = 'Name it as --test "test/fee.test.ts > suite > title".';

/** A mutant as a named defect of its killing test, or of the test given. Throws a `Refusal` if it has neither. */
export function definitionOf(
  mutant: Mutant,
  source: Source,
  result: MutantResult,
  mutantStore: MutantStore,
  given?: { root: string; test: string },
): Definition {
  if (!given && (result.evidence !== 'assertion' || !result.test)) {
    const state =
      result.state === 'killed'
        ? 'was not killed by an assertion'
        : result.reasonCode === 'not-tried'
          ? 'has no current verdict'
          : `is ${result.state}`;
    throw new Refusal(
      'needs-test',
      `The mutant ${mutant.id} ${state}, so no test is known to reject it.`,
      `Run \`redproof mutate\`, or say which test must. ${HOW_TO_NAME}`,
    );
  }
  const known = knownTests(mutantStore);
  const { file, name, project, occurrence } = given
    ? namedTest(given.root, given.test, known)
    : (result.test as KnownTest);
  const inFile = known.filter((test) => test.file === file);
  const offset = (at: number): number => plainText(source.text.slice(0, at)).length;
  const shown = (code: string): string =>
    `\`${code.replaceAll(/\s+/g, ' ').replace(new RegExp(`(?<=^.{${SHOWN_LENGTH}}).+`), '…')}\``;
  return {
    id: `${idFrom(`${mutant.function || mutant.file} ${mutant.operator}`)}-${mutant.id.slice(0, 6)}`,
    defect: `${shown(mutant.old)} becomes ${shown(mutant.text)}${mutant.function ? ` in ${mutant.function}` : ''}`,
    test: {
      file,
      name,
      project: inFile.some((test) => test.project !== project) ? project : undefined,
      occurrence: inFile.some((test) => sameName(test.name, name) && test.occurrence > 1)
        ? occurrence
        : undefined,
    },
    mutation: editsOf(mutant.file, plainText(source.text), [
      { start: offset(mutant.start), end: offset(mutant.end), text: withLf(mutant.text) },
    ]),
  };
}

function knownTests(mutantStore: MutantStore): KnownTest[] {
  return mutantStore.fileStates.flatMap((fileState) => {
    const { workspace, project, file, result } = fileState;
    const tests: readonly TestName[] = mutantStore.reachOf(fileState)?.reach.tests ?? result?.tests ?? [];
    return tests.map(({ name, occurrence }) => ({ workspace, project, file, name, occurrence }));
  });
}

/**
 * Finds the test that `--test` names. The file and the outer suites may be left out if the rest names
 * exactly one known test. A test that is named with its file need not exist yet.
 */
function namedTest(root: string, words: string, known: readonly KnownTest[]): KnownTest {
  const [first = '', ...rest] = words.split(SEPARATOR);
  const file = first.replaceAll('\\', '/').replace(/^\.\//, '');
  const hasFile = kindOf(join(root, file)) === 'file';
  const name = hasFile ? rest : [first, ...rest];
  // A title may hold a separator itself, as in `n > 10 is free`.
  const partsOf = (test: KnownTest): string[] => test.name.flatMap((title) => title.split(SEPARATOR));
  const fits = known.filter(
    (test) =>
      (!hasFile || test.file === file) &&
      name.length > 0 &&
      (sameName(partsOf(test).slice(-name.length), name) || test.name.join(' ') === name.join(' ')),
  );
  const exact = fits.filter((test) => sameName(partsOf(test), name));
  const [found, ...others] = exact.length > 0 ? exact : fits;
  if (found && others.every((other) => other.file === found.file && sameName(other.name, found.name)))
    return found;
  if (!found && hasFile && name.length > 0)
    return {
      workspace: '.',
      project: known.find((test) => test.file === file)?.project ?? '',
      file,
      name,
      occurrence: 1,
    };
  throw new Refusal(
    'unknown-test',
    `${found ? 'Several tests have' : 'No known test has'} the name given to --test.`,
    HOW_TO_NAME,
  );
}
