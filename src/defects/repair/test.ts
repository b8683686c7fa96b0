// Proposes the present file and name of a test that was moved or renamed.
import type { Node } from 'oxc-parser';
import type { Definition } from '../../definitions/definition.ts';
import type { TestFacts } from '../../model/facts.ts';
import { sameName } from '../../model/identity.ts';
import type { Repository } from '../../project/git/repository.ts';
import { scriptOf, stringOf, walk } from '../../source/nodes.ts';
import { testSpans } from '../../source/test-spans.ts';
import { lastTextThat, likenessOf, successorsOf, wordsOf } from './history.ts';

/** A renamed test must share this much of its words with the old one. */
const LEAST_LIKENESS = 0.6;

/** Gives the tests that a file declares now, with their lines. None for a file that no runner collects. */
export type TestsOf = (file: string) => Promise<readonly TestFacts[]>;

/** Gives the test as it should be named now, or a sentence on why none was found. */
export async function repairedTest(
  test: Definition['test'],
  repository: Repository,
  testsOf: TestsOf,
): Promise<Definition['test'] | string> {
  const title = test.name.at(-1) ?? '';
  const earlier = await lastTextThat(
    repository,
    test.file,
    (text) => callWithTitle(test.file, text, title) !== undefined,
  );
  const oldCall = earlier && callWithTitle(test.file, earlier.text, title);
  const anyText = earlier ?? (await lastTextThat(repository, test.file, () => true));
  if (!anyText) return `No recent commit has the test file ${test.file}.`;
  const oldWords = oldCall && wordsOf(bodyOf(oldCall, earlier.text));
  for (const { file, text, textBefore } of await successorsOf(repository, anyText)) {
    // A test that another file had before is another test.
    const tests = (await testsOf(file)).filter(
      ({ name }) => textBefore === undefined || !callWithTitle(file, textBefore, name.at(-1) ?? ''),
    );
    const named = tests.filter(({ name }) => sameName(name, test.name));
    if (named.length > 0) return { ...test, file };
    const script = scriptOf(file, text);
    const spans =
      script &&
      testSpans(
        script,
        tests.flatMap(({ line }) => line ?? []),
      );
    const scored = tests.map(({ name, line }) => {
      const call = spans?.get(line ?? 0)?.node;
      const likeness = call && oldWords ? likenessOf(oldWords, wordsOf(bodyOf(call, text))) : 0;
      // A test that had its present title before is another test.
      const isOther = name.at(-1) !== title && callWithTitle(test.file, anyText.text, name.at(-1) ?? '');
      return { name, score: isOther ? 0 : likeness + Number(name.at(-1) === title) };
    });
    const [best, second] = scored.toSorted((a, b) => b.score - a.score);
    if (best && best.score >= LEAST_LIKENESS && best.score !== second?.score)
      // Removing the member `occurrence` would remove the comments before it.
      return { ...test, file, name: best.name, occurrence: test.occurrence === undefined ? undefined : 1 };
  }
  return 'No present test is clearly the one that had this name.';
}

/** The first call whose first argument is the title. */
function callWithTitle(file: string, text: string, title: string): Node | undefined {
  let found: Node | undefined;
  const script = scriptOf(file, text);
  if (script)
    walk(script.program, (node) => {
      if (node.type === 'CallExpression' && stringOf(node.arguments[0]) === title) found ??= node;
    });
  return found;
}

/** The text of a call after its title. */
function bodyOf(call: Node, text: string): string {
  const title = call.type === 'CallExpression' ? call.arguments[0] : undefined;
  return text.slice(title?.end ?? call.start, call.end);
}
