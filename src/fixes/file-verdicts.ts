// Runs the selected test files in each arm, and gives each test its verdict.
import pLimit from 'p-limit';
import { judgeFix, TEST_VERDICTS } from '../judge/fix.ts';
import type { RunFacts, TestFacts } from '../model/facts.ts';
import type { ChangedFile } from './change/changed-files.ts';
import { changedTests } from './change/changed-tests.ts';
import type { Comparison } from './comparison.ts';
import { oldNamesOf } from './change/old-names.ts';
import type { VerifiedTest } from './result.ts';
import { fileRow, loadFailureRow, testRow } from './rows.ts';
import type { SelectedFile } from './change/selection.ts';
import { FileComparison } from './file-comparison.ts';

export interface VerifyRules {
  /** How often each arm runs each file. */
  runs: number;
  strict: boolean;
}

interface Tried {
  compared: FileComparison;
  /** The changed helpers, fixtures and snapshots that the test file used. */
  used: ChangedFile[];
  changed: ReadonlySet<TestFacts>;
}

interface TriedFile {
  selected: SelectedFile;
  comparisons: Tried[];
}

/** The stages of `verifyFiles`, for its progress. */
const STAGES = 7;

/**
 * Runs the selected files in one arm after another, so that a test which uses a fixed port or file
 * never runs twice at once. Different files run side by side, but a failure is confirmed with
 * nothing else running.
 */
export async function verifyFiles(
  comparison: Comparison,
  selection: readonly SelectedFile[],
  { runs, strict }: VerifyRules,
): Promise<VerifiedTest[]> {
  const { slots, isolate, onProgress } = comparison.context;
  const files = selection
    .filter(({ problem }) => !problem)
    .map((selected): TriedFile => ({ selected, comparisons: [] }));
  const crowded = files.length > 1 && slots.jobs > 1;
  const keep = runs === 1 && !isolate && selection.flatMap(({ targets }) => targets).length === 1;
  let done = 0;
  const eachFile = async (jobs: number, work: (file: TriedFile) => Promise<void>): Promise<void> => {
    const limit = pLimit(jobs);
    const step = async (file: TriedFile): Promise<void> => {
      await work(file);
      onProgress({ activity: 'Verifying', done: ++done, total: STAGES * files.length });
    };
    await Promise.all(files.map((file) => limit(step, file))).finally(() => limit.clearQueue());
  };
  const eachComparison = (
    jobs: number,
    work: (tried: Tried, selected: SelectedFile) => Promise<void>,
  ): Promise<void> =>
    eachFile(jobs, async ({ selected, comparisons }) => {
      for (const tried of comparisons) await work(tried, selected);
    });
  const confirm = (arm: 'base' | 'bridge'): Promise<void> =>
    eachComparison(1, async ({ compared }) => (runs === 1 || crowded ? compared.confirm(arm) : undefined));

  await eachFile(slots.jobs, (file) => startComparisons(comparison, file, keep));
  await eachComparison(slots.jobs, ({ compared }) => compared.onBase(runs));
  await confirm('base');
  await eachComparison(comparison.armLock.exclusive ? 1 : slots.jobs, async (tried, selected) => {
    tried.changed = await changedIn(comparison, selected, tried.used, tried.compared);
  });
  await eachComparison(slots.jobs, ({ compared }) => compared.onBridge(runs));
  await confirm('bridge');
  await eachComparison(1, ({ compared }) => compared.backOnFix(runs, crowded));

  const unrun = selection.flatMap((file) =>
    file.problem && !file.guessed ? [fileRow(file, file.problem)] : [],
  );
  return [...files.flatMap((file) => rowsOf(comparison, file, strict)), ...unrun];
}

async function startComparisons(
  comparison: Comparison,
  { selected, comparisons }: TriedFile,
  keep: boolean,
): Promise<void> {
  for (const target of selected.targets) {
    const compared = await FileComparison.onFix(comparison, target, keep);
    const used = selected.uses.filter((support) => !selected.guessed || mayHaveUsed(compared.first, support));
    if (!selected.guessed || used.length > 0) comparisons.push({ compared, used, changed: new Set() });
  }
}

/**
 * Whether a run may have used a file. That is assumed if the run did not finish or started another
 * program, because its record may then be incomplete.
 */
function mayHaveUsed({ inputs, ending, tests }: RunFacts, { file }: ChangedFile): boolean {
  if (ending.kind !== 'finished' || tests.length === 0 || inputs.commands.length > 0) return true;
  const read = [...inputs.modules, ...inputs.files, ...inputs.elsewhere];
  return read.some((path) => path === file || file.startsWith(`${path}/`));
}

function changedIn(
  comparison: Comparison,
  { file, changed }: SelectedFile,
  used: readonly ChangedFile[],
  compared: FileComparison,
): Promise<Set<TestFacts>> | Set<TestFacts> {
  if (changed && !changed.before && !changed.renamedFrom) return new Set(compared.tests);
  const { modules } = comparison.fix;
  const newText = modules.text(file) ?? '';
  const support = used.filter((entry) => !/\.snap(?:shot)?$/.test(entry.file));
  const edited = {
    script: modules.script(file),
    oldText: changed?.oldText ?? newText,
    newText,
    supportChanged: support.length > 0,
  };
  return changedTests(compared.tests, edited, () =>
    oldNamesOf(comparison, compared, changed ? [changed, ...support] : support),
  );
}

/**
 * Gives one row for each test and runner project. If several launches ran a test, the strongest
 * verdict is kept.
 */
function rowsOf(
  comparison: Comparison,
  { selected, comparisons }: TriedFile,
  strict: boolean,
): VerifiedTest[] {
  const rows = comparisons.flatMap(({ compared, changed }) => {
    if (compared.tests.length === 0) return [loadFailureRow(comparison, selected, compared)];
    const [identityDoubt, unfetched] = [compared.liveFile(), compared.unfetched()];
    return compared.tests.map((test) =>
      testRow(
        comparison,
        compared,
        test,
        judgeFix({ ...compared.factsOf(test), identityDoubt, unfetched }, strict),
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
