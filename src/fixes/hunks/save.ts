// `verify --save`: writes a fix as a named defect whose mutation undoes it.
import { anchor } from '../../definitions/anchor.ts';
import type { Definition } from '../../definitions/definition.ts';
import { editsOf, plainText } from '../../definitions/edits.ts';
import { ProjectFiles } from '../../definitions/project-files.ts';
import { idFrom, saveDefinition } from '../../definitions/write.ts';
import type { Target } from '../../experiment/engine.ts';
import { prepareMutation } from '../../experiment/mutation.ts';
import { judgeDefect } from '../../judge/defect.ts';
import { BASELINE } from '../../model/experiment.ts';
import { bareName, sameName } from '../../model/identity.ts';
import { startOf } from '../../project/json/mistake.ts';
import type { Comparison } from '../comparison.ts';
import { ArmFile } from '../arms/file-in-arms.ts';
import { spliceOf, type Hunk } from './hunk.ts';
import type { Saved, VerifiedTest } from '../result.ts';
import type { SelectedFile } from '../change/selection.ts';

const MOST_TESTS = 3;
const MOST_HUNKS = 20;

/**
 * Writes a fix as a named defect, if an experiment shows that a caught test detects the fix being
 * undone. If undoing the whole fix keeps the test from loading, as when it adds an export, one hunk
 * is undone instead.
 */
export async function saveFix(
  subject: string | undefined,
  tests: readonly VerifiedTest[],
  selection: readonly SelectedFile[],
  { comparison, hunks }: { comparison: Comparison; hunks: readonly Hunk[] },
): Promise<Saved> {
  const catching = tests.filter(({ evidence }) => evidence === 'assertion');
  if (catching.length === 0) return { saved: false, reason: 'No test catches the change by an assertion.' };
  const edited = hunks.filter(({ text, reverted }) => text && reverted !== undefined);
  const choices =
    edited.length > 1 ? [edited, ...edited.slice(0, MOST_HUNKS).map((hunk) => [hunk])] : [edited];

  for (const test of catching.slice(0, MOST_TESTS)) {
    const targets = selection.find(({ file }) => file === test.file)?.targets ?? [];
    for (const target of targets.filter(
      ({ file, session }) => file.project === test.project && !session.readsReportOf,
    )) {
      const definitions = choices.map((chosen) => definitionOf(subject, test, { tests, targets }, chosen));
      const detected = await firstDetected(definitions, test, target, comparison);
      if (detected) return save(detected, comparison);
    }
  }
  return {
    saved: false,
    reason: 'No catching test detects the change when it is undone in memory, as `prove` would do it.',
  };
}

function definitionOf(
  subject: string | undefined,
  { file, name, occurrence, project }: VerifiedTest,
  { tests, targets }: { tests: readonly VerifiedTest[]; targets: readonly Target[] },
  hunks: readonly Hunk[],
): Definition {
  const words = subject?.replace(/^\w+(?:\([^)]*\))?!?:\s*/, '') || name.join(' ');
  const hasNamesake = tests.some(
    (other) => other.file === file && sameName(other.name, name) && other.occurrence > 1,
  );
  const inSeveral = targets.some((target) => target.file.project !== project);
  return {
    id: idFrom(words),
    defect: subject
      ? `The bug that "${subject}" fixed is back`
      : `The bug that the test "${name.join(' ')}" guards against is back`,
    test: {
      file,
      name,
      project: inSeveral ? project : undefined,
      occurrence: hasNamesake ? occurrence : undefined,
    },
    mutation: [...new Set(hunks.map((hunk) => hunk.file))].flatMap((mutated) => {
      const own = hunks.filter((hunk) => hunk.file === mutated);
      const plain = plainText(own[0]?.text ?? '');
      return editsOf(
        mutated,
        plain,
        own.map((hunk) => spliceOf(plain, hunk)),
      );
    }),
  };
}

async function firstDetected(
  definitions: Definition[],
  test: VerifiedTest,
  target: Target,
  comparison: Comparison,
): Promise<Definition | undefined> {
  const files = new ProjectFiles(comparison.fix.root);
  const file = new ArmFile(comparison, target, { guarded: true });
  const baseline = (file.tested.baseline = await file.run(BASELINE));
  for (const definition of definitions.filter(({ mutation }) => mutation.length > 0)) {
    const entry = anchor({ id: definition.id, place: startOf(test.file), definition }, files);
    const mutation = entry.state === 'not-proven' && prepareMutation(entry.original, entry.variant, baseline);
    if (!mutation || 'unparsable' in mutation) continue;
    const rules = { ...comparison.rules, underTest: mutation.changes.map((change) => change.file) };
    const question = { test: bareName(test), mutation, rules, baseline, startsFresh: true };
    const { state } = await file.decide((runs) => judgeDefect(question, runs));
    if (state === 'detected') return definition;
  }
  return undefined;
}

function save(definition: Definition, { context }: Comparison): Saved {
  const { id, test } = definition;
  const today = anchor({ id, place: startOf(test.file), definition }, new ProjectFiles(context.root));
  if (today.state !== 'not-proven')
    return { saved: false, reason: `The files have changed since the fix. ${today.reason}` };
  return { saved: true, ...saveDefinition(context, definition) };
}
