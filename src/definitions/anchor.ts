// Finds the `old` text of each edit of a definition in its file, and builds the mutated files.
import type { Definition, Edit, DefinitionEntry } from './definition.ts';
import { faulty, type FaultCode } from './fault.ts';
import type { ProjectFiles } from './project-files.ts';
import type { Written } from './read.ts';
import { withLf, type SourceText, type Splice } from './source-text.ts';

type Fault = [code: FaultCode, reason: string];

interface Anchored extends Splice {
  source: SourceText;
}

const ROOT_RELATIVE = 'Paths in a definition start from the project’s root.';
const MOST_MATCHES_SHOWN = 5;

/**
 * Checks a definition against the files on disk. A mistake in the definition is reported in
 * preference to a missing anchor.
 */
export function anchor(written: Written, files: ProjectFiles): DefinitionEntry {
  const { definition } = written;
  const fault = faultOf(definition, files);
  if (fault) return faulty(written, ...fault);

  const attempts = definition.mutation.map((edit) => anchorEdit(edit, files));
  const anchored = attempts.filter((attempt): attempt is Anchored => !Array.isArray(attempt));
  const byFile = [...new Set(anchored.map(({ source }) => source))].map((source) => ({
    source,
    splices: anchored.filter((edit) => edit.source === source).toSorted((a, b) => a.start - b.start),
  }));
  for (const { source, splices } of byFile) {
    const clash = splices.find(({ start }, index) => start < (splices[index - 1]?.end ?? 0));
    if (!clash) continue;
    return faulty(
      written,
      'edits-overlap',
      `Two edits overlap at ${source.file}:${source.lineAt(clash.start)}. Join them into one.`,
    );
  }
  for (const [index, attempt] of attempts.entries()) {
    if (!Array.isArray(attempt)) continue;
    return faulty(written, attempt[0], (attempts.length > 1 ? `Edit ${index + 1}: ` : '') + attempt[1]);
  }

  const changed = byFile
    .map(({ source, splices }) => ({ source, splices, text: source.spliced(splices) }))
    .filter(({ source, text }) => anchored.length === 1 || withLf(text) !== withLf(source.text));
  if (changed.length === 0) {
    return faulty(
      written,
      'changes-nothing',
      'The edits cancel out, so the mutation changes nothing. Make them introduce the defect.',
    );
  }
  return {
    ...written,
    state: 'not-proven',
    variant: changed.map(({ source, text }) => ({ file: source.file, text })),
    original: changed.map(({ source }) => ({ file: source.file, text: source.text })),
    edits: changed.flatMap(({ source, splices }) => splices.map((splice) => source.frame(splice))),
  };
}

function faultOf({ test, mutation }: Definition, files: ProjectFiles): Fault | undefined {
  const outside = [test, ...mutation].find(({ file }) => files.locate(file).kind === 'outside');
  if (outside)
    return ['outside-root', `${outside.file} is absolute, or leads outside the root. ${ROOT_RELATIVE}`];
  if (files.locate(test.file).kind === 'missing')
    return ['no-test-file', `There is no test file ${test.file}. ${ROOT_RELATIVE}`];
  if (mutation.every((edit) => withLf(edit.old) === withLf(edit.new))) {
    return [
      'changes-nothing',
      '`old` and `new` are the same, so the mutation changes nothing. Make `new` introduce the defect.',
    ];
  }
  return undefined;
}

function anchorEdit(edit: Edit, files: ProjectFiles): Anchored | Fault {
  const source = files.source(edit.file);
  if (!source)
    return ['no-mutated-file', `There is no readable file ${edit.file} to mutate. ${ROOT_RELATIVE}`];
  const old = withLf(edit.old);
  const matches = source.matches(old, MOST_MATCHES_SHOWN + 1);
  const [start] = matches;
  if (start === undefined) {
    const line = source.nearestLine(old);
    const hint = line === undefined ? '' : ` The nearest text is at ${source.file}:${line}.`;
    return [
      'anchor-not-found',
      `\`old\` matches nothing in ${source.file}.${hint} Copy it from the file exactly.`,
    ];
  }
  if (matches.length > 1) {
    const lines = [...new Set(matches.slice(0, MOST_MATCHES_SHOWN).map((offset) => source.lineAt(offset)))];
    const times =
      matches.length > MOST_MATCHES_SHOWN
        ? `more than ${MOST_MATCHES_SHOWN} times`
        : `${matches.length} times`;
    const where = `${lines.length > 1 ? 'lines' : 'line'} ${lines.join(', ')}`;
    return [
      'anchor-ambiguous',
      `\`old\` matches ${times} in ${source.file} (${where}). Lengthen it until it matches once.`,
    ];
  }
  return { source, start, end: start + old.length, text: withLf(edit.new) };
}
