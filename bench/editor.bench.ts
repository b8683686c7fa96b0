import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { SummaryAnswer } from '../src/index.ts';
import { Editor } from '../test/support/editor.ts';
import { median, medianTime, range, reportFigure, reportRatio, timed } from './support/figures.ts';
import { reactProject } from './support/fixtures.ts';
import { idlePercentOf, megabytesOf } from './support/processes.ts';

const [SOURCE, TESTS] = ['src/m0.js', 'test/m0.test.js'];
const TURNS = 7;
const SURVIVORS = 3;
/** A person takes longer than this between saves. The daemon starts its spare workers meanwhile. */
const PAUSE_MS = 4_000;

test('from a save in the React workspace to the marks in the editor', async () => {
  const project = reactProject(10);
  const plain = await medianTime(5, () => project.plainRun(TESTS));
  const original = project.read(SOURCE);
  const editor = await Editor.open(project, [TESTS, SOURCE]);
  const atRest = async (): Promise<void> => {
    await expect
      .poll(async () => (await project.json<SummaryAnswer>('summary')).daemon?.activity, { timeout: 120_000 })
      .toBe('idle');
    await sleep(PAUSE_MS);
  };
  const isDecided = async (): Promise<boolean> =>
    (await editor.lenses(SOURCE))[0]?.endsWith('killed') === true;
  await editor.until(isDecided);

  const [toFailure, toSurvivors, toVerdicts]: [number[], number[], number[]] = [[], [], []];
  // Each text is new, so that no stored result fits it.
  for (const turn of range(TURNS)) {
    await atRest();
    toFailure.push(
      await timed(() => {
        editor.save(SOURCE, original.replace("'Full'", `'Full ${turn}'`));
        return editor.until(() => editor.marks(TESTS, 'test-failed').length > 0);
      }),
    );
    await atRest();
    // Of the three survivors, two show in the run with probes, and the title needs a run of its own.
    const text = original
      .replace('count >= most', `count >= most || count > ${100 + turn}`)
      .replace('disabled: isFull,', `disabled: isFull, title: 'Turn ${turn}',`);
    const survivors = (): number => editor.marks(SOURCE, 'mutant-survived').length;
    const saved = performance.now();
    editor.save(SOURCE, text);
    await editor.until(() => survivors() === SURVIVORS);
    toSurvivors.push(performance.now() - saved);
    await editor.until(isDecided);
    toVerdicts.push(performance.now() - saved);
    expect(survivors()).toBe(SURVIVORS);
  }
  reportRatio(
    'editor: from a save to the failing test’s mark',
    median(toFailure),
    'a plain run',
    plain,
    0.25,
  );
  reportRatio(
    'editor: from a save to the function’s survivors',
    median(toSurvivors),
    'a plain run',
    plain,
    1,
  );
  console.log(
    `      editor: to the last of its verdicts, over a plain run: ${(median(toVerdicts) / plain).toFixed(2)}`,
  );

  await atRest();
  const pid = editor.server.child.pid!;
  reportFigure('editor: the language server’s peak', megabytesOf(pid, 'VmHWM'), 100, ' MB');
  const { daemon } = await project.json<SummaryAnswer>('summary');
  const [server, itsDaemon] = await Promise.all([idlePercentOf(pid), idlePercentOf(daemon!.pid)]);
  reportFigure('editor: the language server’s idle CPU', server, 1, '%');
  reportFigure('editor: the daemon’s idle CPU', itsDaemon, 1, '%');
});
