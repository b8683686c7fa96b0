import pLimit from 'p-limit';
import { judgeFix, TEST_VERDICTS } from '../experiment/judge-fix.ts';
import type { RunFacts, TestFacts } from '../model/facts.ts';
import type { ChangedFile } from './changed-files.ts';
import { changedTests } from './changed-tests.ts';
import type { Comparison } from './comparison.ts';
import { oldNamesOf } from './old-names.ts';
import type { VerifiedTest } from './result.ts';
import { fileRow, loadFailureRow, testRow } from './rows.ts';
import type { SelectedFile } from './selection.ts';
import { Trial } from './trial.ts';

export interface Rigour {
  /** How often each arm runs each file. */
  runs: number;
  strict: boolean;
}

interface TriedFile {
  selected: SelectedFile;
  trials: { trial: Trial; changed: ReadonlySet<TestFacts> }[];
}

/** Runs the selected files in both arms, side by side, then confirms their failures one file at a time. */
export async function verifyFiles(
  comparison: Comparison,
  selection: readonly SelectedFile[],
  { runs, strict }: Rigour,
): Promise<VerifiedTest[]> {
  const { slots, onProgress } = comparison.context;
  const runnable = selection.filter(({ problem }) => !problem);
  const progress = { activity: 'Verifying test files', done: 0, total: 2 * runnable.length };
  const step = (): void => onProgress({ ...progress, done: ++progress.done });
  onProgress({ ...progress });

  const limit = pLimit(slots.jobs);
  const tried = await Promise.all(
    runnable.map((selected) => limit(() => tryFile(comparison, selected, runs).finally(step))),
  ).finally(() => limit.clearQueue());
  for (const { trials } of tried) {
    for (const { trial } of trials) await trial.confirm(runs, runnable.length > 1 && slots.jobs > 1);
    step();
  }
  return [
    ...tried.flatMap((file) => rowsOf(comparison, file, strict)),
    ...selection.flatMap((selected) =>
      selected.problem && !selected.guessed ? [fileRow(selected, selected.problem)] : [],
    ),
  ];
}

async function tryFile(comparison: Comparison, selected: SelectedFile, runs: number): Promise<TriedFile> {
  const trials: TriedFile['trials'] = [];
  for (const target of selected.targets) {
    const trial = await Trial.onFix(comparison, target);
    const used = selected.uses.filter((support) => !selected.guessed || mayHaveUsed(trial.first, support));
    if (selected.guessed && used.length === 0) continue;
    await trial.onOldCode(runs);
    trials.push({ trial, changed: await changedIn(comparison, selected, used, trial) });
  }
  return { selected, trials };
}

/** Only Node programs report what they read, and a run that did not load or end has no whole record. */
function mayHaveUsed({ inputs, ending, tests }: RunFacts, { file }: ChangedFile): boolean {
  if (ending.kind !== 'finished' || tests.length === 0 || inputs.commands.length > 0) return true;
  const read = [...inputs.modules, ...inputs.files, ...inputs.elsewhere];
  return read.some((path) => path === file || file.startsWith(`${path}/`));
}

function changedIn(
  comparison: Comparison,
  { file, changed }: SelectedFile,
  used: readonly ChangedFile[],
  trial: Trial,
): Promise<Set<TestFacts>> | Set<TestFacts> {
  if (changed && !changed.before && !changed.renamedFrom) return new Set(trial.tests);
  const { modules } = comparison.fix;
  const newText = modules.text(file) ?? '';
  const support = used.filter((entry) => !/\.snap(?:shot)?$/.test(entry.file));
  const edited = {
    script: modules.script(file),
    oldText: changed?.oldText ?? newText,
    newText,
    supportChanged: support.length > 0,
  };
  return changedTests(trial.tests, edited, () =>
    oldNamesOf(comparison, trial, changed ? [changed, ...support] : support),
  );
}

/** One row for each test and runner project. Of several launches, the one that says most speaks. */
function rowsOf(comparison: Comparison, { selected, trials }: TriedFile, strict: boolean): VerifiedTest[] {
  const rows = trials.flatMap(({ trial, changed }) => {
    if (trial.tests.length === 0) return [loadFailureRow(comparison, selected, trial)];
    const identityDoubt = trial.liveFile();
    return trial.tests.map((test) =>
      testRow(
        comparison,
        trial,
        test,
        judgeFix({ ...trial.factsOf(test), identityDoubt }, strict),
        changed.has(test),
      ),
    );
  });
  const rank = ({ verdict, evidence, bridged }: VerifiedTest): number =>
    TEST_VERDICTS.indexOf(verdict) +
    (verdict === 'caught' && (bridged || evidence !== 'assertion') ? 0.5 : 0);
  const best = new Map<string, VerifiedTest>();
  for (const row of rows) {
    const key = JSON.stringify([row.project, row.name, row.occurrence]);
    const known = best.get(key);
    if (!known || rank(row) < rank(known)) best.set(key, row);
  }
  return [...best.values()];
}
