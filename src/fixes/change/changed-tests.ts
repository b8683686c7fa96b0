// Finds which tests of a file a change added or edited.
import type { Node } from 'oxc-parser';
import type { TestFacts } from '../../model/facts.ts';
import { sameTest, type TestName } from '../../model/identity.ts';
import { Lines } from '../../project/lines.ts';
import { lineChanges, type LineChange } from '../../source/line-changes.ts';
import { walk, type Script } from '../../source/nodes.ts';
import { testSpans, type TestSpan } from '../../source/test-spans.ts';

export interface EditedFile {
  /** The test file as the fix has it. Absent if it does not parse. */
  script?: Script;
  oldText: string;
  newText: string;
  /** True if the file uses a changed helper or fixture, which may supply the names of tests. */
  supportChanged: boolean;
}

/**
 * The tests that a change added or edited, by their lines or by a new name. Listing the old names
 * costs a run, so `oldNames` is called only if an edit outside the tests' own lines could have added one.
 */
export async function changedTests(
  tests: readonly TestFacts[],
  { script, oldText, newText, supportChanged }: EditedFile,
  oldNames: () => Promise<TestName[] | undefined>,
): Promise<Set<TestFacts>> {
  const { changes, spanOf, edited, liesInTests } = editsIn(tests, { script, oldText, newText });
  if (edited.size === tests.length || (!supportChanged && script && changes.every(liesInTests)))
    return edited;

  const old = await oldNames();
  const isNew = (test: TestFacts): boolean =>
    old ? !old.some((name) => sameTest(name, test)) : isNewTitle(test, oldText, newText);
  const inTable = (test: TestFacts): boolean => {
    const span = spanOf(test);
    const edits = changes.filter((change) => span && touches(change, span.firstLine, span.titleLine));
    // An added row of a table is recognised by its new name. After any other edit, every row counts
    // as changed.
    const onlyAdded = edits.every(({ removed }) => removed.length === 0);
    return edits.length > 0 && !(onlyAdded && tests.some((row) => spanOf(row) === span && isNew(row)));
  };
  return new Set(tests.filter((test) => edited.has(test) || isNew(test) || inTable(test)));
}

type EditedText = Omit<EditedFile, 'supportChanged'>;

/** What an edit did to the tests of the new text. */
export interface TestFileEdits {
  changes: LineChange[];
  spanOf: (test: TestFacts) => TestSpan | undefined;
  /** The tests whose own lines were touched. */
  edited: Set<TestFacts>;
  /** Whether a change lies in those tests, in imports, or in new suites around those tests. */
  liesInTests: (change: LineChange) => boolean;
}

export function editsIn(
  tests: readonly TestFacts[],
  { script, oldText, newText }: EditedText,
): TestFileEdits {
  const changes = lineChanges(oldText, newText);
  const spans = script
    ? testSpans(
        script,
        tests.flatMap(({ line }) => line ?? []),
      )
    : new Map<number, TestSpan>();
  const spanOf = (test: TestFacts): TestSpan | undefined => spans.get(test.line ?? 0);
  const inBody = (span: TestSpan | undefined): boolean =>
    !!span && changes.some((change) => touches(change, span.titleLine, span.lastLine));
  const accounted = [...spans.values()].filter(inBody);
  return {
    changes,
    spanOf,
    edited: new Set(tests.filter((test) => inBody(spanOf(test)))),
    liesInTests: (change) => !!script && isAccountedFor(change, script, accounted),
  };
}

function touches({ line, added }: LineChange, first: number, last: number): boolean {
  // A removal touches a test only if the lines on both sides of it belong to that test.
  if (added.length === 0) return first < line && line <= last;
  return line <= last && first < line + added.length;
}

/** Whether a change lies within edited tests, imports, and new suites around edited tests. */
function isAccountedFor(change: LineChange, script: Script, edited: readonly TestSpan[]): boolean {
  const lines = new Lines(script.text);
  const end = change.line + change.added.length;
  const ranges = edited.map(({ titleLine, lastLine }) => [titleLine, lastLine] as const);
  walk(script.program, (node: Node) => {
    const [first, last] = [lines.at(node.start).line, lines.at(node.end).line];
    const around = edited.some((span) => node.start <= span.node.start && span.node.end <= node.end);
    if (node.type === 'ImportDeclaration' || (around && change.line <= first && last < end))
      ranges.push([first, last]);
    return around || node.type === 'Program';
  });
  if (change.added.length === 0) return ranges.some(([first, last]) => touches(change, first, last));
  return change.added.every(
    (text, index) =>
      /^\s*(?:\/\/.*)?$/.test(text) ||
      ranges.some(([first, last]) => first <= change.line + index && change.line + index <= last),
  );
}

function isNewTitle({ name }: TestFacts, oldText: string, newText: string): boolean {
  return name.some((part) => newText.includes(part) && !oldText.includes(part));
}
