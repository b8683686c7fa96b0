// Explains why a changed test also passes on the old code.
import type { Target } from '../experiment/engine.ts';
import { sameTest } from '../model/identity.ts';
import { weaknessesOf, type Weakness } from '../source/assertions.ts';
import { pathOf, stringOf, walk } from '../source/nodes.ts';
import { testSpans } from '../source/test-spans.ts';
import type { Comparison } from './comparison.ts';
import type { HunkReach } from './hunks/reach.ts';
import type { Hunk } from './hunks/hunk.ts';
import type { Note, VerifiedTest } from './result.ts';
import { isTypeTest, type SelectedFile } from './change/selection.ts';

const MOCKS = /(?:\.(?:mock|doMock|unstable_mockModule)|\bmock\.module)$/;

const WEAK: Record<Exclude<Weakness, 'none'>, string> = {
  truthiness: 'truthiness',
  'non-null': 'that a value is there',
  type: 'a type',
  length: 'a length',
  direction: 'that one value is larger than another',
  'does-not-throw': 'that nothing is thrown',
  snapshot: 'that a snapshot is unchanged',
  'source-text': 'the text of a source file',
};

export function wantsNote({ verdict, changed }: VerifiedTest): boolean {
  return changed && verdict === 'non-discriminating';
}

/** Says why a changed test passes on the old code too, where that can be told. A note changes no verdict. */
export async function withNotes(
  tests: readonly VerifiedTest[],
  selection: readonly SelectedFile[],
  { comparison, reach, hunks }: { comparison: Comparison; reach: HunkReach; hunks: readonly Hunk[] },
): Promise<VerifiedTest[]> {
  const targetOf = (test: VerifiedTest): Target | undefined =>
    selection
      .find(({ file }) => file === test.file)
      ?.targets.find(({ file }) => file.project === test.project);
  const missesHunks = async (test: VerifiedTest): Promise<boolean> => {
    const target = targetOf(test);
    if (!target || hunks.length === 0 || !reach.isInMemory(target)) return false;
    const run = await reach.run(target);
    const facts = run.tests.find((other) => sameTest(other, test));
    return facts?.state === 'passed' && !hunks.some((hunk) => reach.mayReach(target, run, facts, hunk));
  };
  const noted: VerifiedTest[] = [];
  for (const test of tests) {
    const target = targetOf(test);
    // The notes are about what a test executes.
    if (!wantsNote(test) || (target && isTypeTest(target))) {
      noted.push(test);
      continue;
    }
    const mocked = mockedBy(test.file, comparison);
    const notes: Note[] = mocked
      ? [{ code: 'mocked', text: `The test's file mocks ${mocked}, which the change edits.` }]
      : (await missesHunks(test))
        ? [{ code: 'not-reached', text: 'The test never executes the changed lines.' }]
        : [];
    noted.push({ ...test, notes: [...notes, ...weakNotes(test, comparison)] });
  }
  return noted;
}

function mockedBy(file: string, { fix: { modules }, files }: Comparison): string | undefined {
  const script = modules.script(file);
  let mocked: string | undefined;
  if (!script) return undefined;
  walk(script.program, (node) => {
    if (node.type !== 'CallExpression' || !MOCKS.test(pathOf(node.callee).join('.'))) return;
    const [first] = node.arguments;
    const specifier = stringOf(first?.type === 'ImportExpression' ? first.source : first);
    const found = specifier === undefined ? undefined : modules.resolve(file, specifier);
    if (found?.kind === 'project' && files.some((one) => one.file === found.file && one.role === 'source'))
      mocked ??= found.file;
  });
  return mocked;
}

function weakNotes({ file, line }: VerifiedTest, { fix }: Comparison): Note[] {
  const script = fix.modules.script(file);
  const span = script && line !== undefined ? testSpans(script, [line]).get(line) : undefined;
  const weak = script && span ? weaknessesOf(span.node, script.text) : [];
  if (weak.length === 0) return [];
  const checks = weak.flatMap((kind) => (kind === 'none' ? [] : WEAK[kind]));
  const text =
    checks.length === 0 ? 'The test has no assertion.' : `The test asserts only ${checks.join(', and ')}.`;
  return [{ code: 'weak-assertions', weak, text }];
}
