import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { SummaryAnswer } from '../src/index.ts';
import { Editor } from '../test/support/editor.ts';
import { median, medianTime, range, reportFigure, reportRatio, timed } from './support/figures.ts';
import { reactProject } from './support/fixtures.ts';
import { idlePercentOf, megabytesOf } from './support/processes.ts';

const [SOURCE, TESTS] = ['src/m0.js', 'test/m0.test.js'];
const TURNS = 7;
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
  const isDecided = async (): Promise<boolean> => /^[^]*killed$/.test((await editor.lenses(SOURCE))[0] ?? '');
  await editor.until(isDecided);

  const [toFailure, toSurvivors]: [number[], number[]] = [[], []];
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
    const limit = `count > ${100 + turn}`;
    toSurvivors.push(
      await timed(async () => {
        editor.save(SOURCE, original.replace('count >= most', `count >= most || ${limit}`));
        await editor.until(() =>
          editor.marks(SOURCE, 'mutant-survived').some(({ message }) => (message as string).includes(limit)),
        );
        await editor.until(isDecided);
      }),
    );
  }
  reportRatio(
    'editor: from a save to the failing test’s mark',
    median(toFailure),
    'a plain run',
    plain,
    0.25,
  );
  reportRatio(
    'editor: from a save to all verdicts of the function',
    median(toSurvivors),
    'a plain run',
    plain,
    1,
  );

  await atRest();
  const pid = editor.server.child.pid!;
  reportFigure('editor: the language server’s peak', megabytesOf(pid, 'VmHWM'), 100, ' MB');
  const { daemon } = await project.json<SummaryAnswer>('summary');
  const [server, itsDaemon] = await Promise.all([idlePercentOf(pid), idlePercentOf(daemon!.pid)]);
  reportFigure('editor: the language server’s idle CPU', server, 1, '%');
  reportFigure('editor: the daemon’s idle CPU', itsDaemon, 1, '%');
});
