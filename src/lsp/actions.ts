// The code actions on a line.
import { CodeActionKind, type CodeAction, type Command } from 'vscode-languageserver';
import type { LineFacts, ShownMutant } from '../daemon/editors/view.ts';
import { disableComment, type CommentForm } from '../mutants/disable-comment.ts';
import { isUnnoticed } from '../mutants/result.ts';
import { lineEndingOf } from '../project/lines.ts';
import { changeOf } from '../report/terminal/mutants.ts';
import { safeLine } from '../report/words.ts';
import { commandOf } from './commands.ts';
import type { FileView } from './project-view.ts';

/** One line of an open file, from 0, with what the daemon knows of it. */
export interface LineView {
  view: FileView;
  line: number;
  mutants: ShownMutant[];
  facts: LineFacts | null;
}

/** The reasons for which `defects --repair` may find a new text. */
const REPAIRABLE = new Set([
  'anchor-not-found',
  'anchor-ambiguous',
  'no-mutated-file',
  'no-test-file',
  'no-such-test',
]);

/** A line that is one comment and nothing else. One that may end a template or a longer comment does not count. */
const COMMENT_LINE: Record<CommentForm, RegExp> = {
  plain: /^\s*(?:\/\/(?!.*(?:`|\*\/))|\/\*(?:(?!\*\/).)*\*\/\s*$)/,
  jsx: /^\s*\{\/\*(?:(?!\*\/).)*\*\/\}\s*$/,
};

export function actionsOf(at: LineView): CodeAction[] {
  const { view, line, mutants, facts } = at;
  const { uri, evidence } = view;
  const unnoticed = mutants.filter(isUnnoticed);
  const repairs = (evidence?.definitions ?? [])
    .filter(
      ({ span, reasonCode }) =>
        REPAIRABLE.has(reasonCode) && evidence?.placement.editorLine(span.line) === line,
    )
    .map(({ id }) => commandOf(`Repair the anchor of ${safeLine(id)}`, 'redproof.repair', { uri, id }));
  const toTest = facts?.nearest && (mutants.length > 0 || facts.known !== 'no-statement');
  const commands = [
    ...repairs,
    ...(toTest ? [commandOf('Go to the nearest test', 'redproof.goToTest', { uri, line })] : []),
    ...unnoticed.flatMap((mutant) => (mutant.state === 'survived' ? [equivalence(mutant, uri)] : [])),
  ];
  const acceptances = [...unnoticed, ...mutants.filter(({ state }) => state === 'killed')].flatMap(
    (mutant) => acceptance(mutant, uri) ?? [],
  );
  // An editor points out each quick fix, so only a line with a finding has those.
  const kind = repairs.length + unnoticed.length > 0 ? CodeActionKind.QuickFix : CodeActionKind.Refactor;
  const actionOf = (command: Command): CodeAction => ({ title: command.title, kind, command });
  return [...commands.map(actionOf), ...disabling(at, unnoticed), ...acceptances.map(actionOf)];
}

function equivalence(mutant: ShownMutant, uri: string): Command {
  return commandOf(`Mark as equivalent: ${titleOf(mutant)}`, 'redproof.markEquivalent', {
    uri,
    id: mutant.id,
  });
}

/** A killed mutant names the test that killed it. A survivor names a test that reaches it, which must then learn to. */
function acceptance(mutant: ShownMutant, uri: string): Command | undefined {
  const { id, evidence, reachedBy: [reaching] = [] } = mutant;
  if (evidence === 'assertion')
    return commandOf(`Accept as a named defect: ${titleOf(mutant)}`, 'redproof.accept', { uri, id });
  if (!reaching) return undefined;
  const title = `Accept as a named defect that “${safeLine(reaching.name.at(-1) ?? '')}” must detect: ${titleOf(mutant)}`;
  return commandOf(title, 'redproof.accept', {
    uri,
    id,
    test: [reaching.file, ...reaching.name].join(' > '),
  });
}

function disabling(
  { view: { uri, document }, line, facts }: LineView,
  unnoticed: ShownMutant[],
): CodeAction[] {
  if (!document || !facts?.commentForm || unnoticed.length === 0) return [];
  const textAt = (at: number): string =>
    document.getText({ start: { line: at, character: 0 }, end: { line: at + 1, character: 0 } });
  // A comment right above the line may be another tool's directive for its next line.
  let top = line;
  while (top > 0 && COMMENT_LINE[facts.commentForm].test(textAt(top - 1))) top--;
  const [, mark = '', indent = ''] = /^(\uFEFF?)([ \t]*)/.exec(textAt(top)) ?? [];
  // One mark stands for all the mutants of code that is not reached.
  const operators = unnoticed.some(({ state }) => state === 'not-reached')
    ? 'all'
    : [...new Set(unnoticed.map(({ operator }) => operator))].join(', ');
  const start = { line: top, character: mark.length };
  const ending = lineEndingOf(document.getText());
  const edit = {
    range: { start, end: start },
    newText: indent + disableComment(facts.commentForm, operators) + ending,
  };
  return [
    {
      title: `Disable ${operators} mutants for this line`,
      kind: CodeActionKind.QuickFix,
      edit: { changes: { [uri]: [edit] } },
    },
  ];
}

function titleOf(mutant: ShownMutant): string {
  return safeLine(changeOf(mutant));
}
