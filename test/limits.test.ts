import { expect, test } from 'vitest';
import type { ChangesAnswer, RunAnswer, SummaryAnswer } from '../src/index.ts';
import { PLAIN } from '../src/report/terminal/style.ts';
import { watchScreen } from '../src/report/terminal/watch.ts';
import { Collector } from '../src/runners/shared/collector.ts';
import { CLI } from './support/project.ts';
import { settled, startDaemon } from './support/daemon.ts';
import { ADD, shopOf, witnessed } from './support/shop.ts';
import { NODE_TEST } from './support/subjects.ts';

const failing = (count: number) =>
  witnessed(ADD, `for (let n = 0; n < ${count}; n++) test('case ' + n, () => { throw 'red'; });`);

test.each([0, 1])('an answer lists 1,000 failures, and counts the %i beyond them', async (more) => {
  const answer = await shopOf(NODE_TEST, failing(1_000 + more)).json<RunAnswer>('run');
  expect([answer.failures.length, answer.leftOut.failures, answer.counts.states.failed]).toEqual([
    1_000,
    more,
    1_000 + more,
  ]);
});

test('the screen of watch keeps the daemon’s work in view, however many tests fail', async () => {
  const project = shopOf(NODE_TEST, failing(30));
  await startDaemon(project);
  await settled(project);
  const { lines } = watchScreen(await project.json<SummaryAnswer>('summary'), PLAIN, {
    rows: 12,
    columns: 80,
  });
  expect(lines.length).toBeLessThanOrEqual(12);
  expect(lines.join('\n')).toMatch(/^30 tests failed[^]*case 1\n[^]*… 55 more lines[^]*The daemon, process/);
});

test('an answer lists 20 changes, counts the rest, and pages on', async () => {
  const project = shopOf(NODE_TEST);
  await startDaemon(project);
  for (const more of [0, 1]) {
    project.write(failing(20 + more));
    await settled(project);
    const { changes, leftOut, counts } = await project.json<ChangesAnswer>('changes');
    expect([changes.length, leftOut.changes, counts.failed]).toEqual([20, more, 20 + more]);
  }
  expect((await project.json<ChangesAnswer>('changes', '--offset', '20')).changes).toHaveLength(1);
});

test.each([
  [0, ''],
  [1, '\n[1 more characters left out]'],
])('a file keeps 1 MiB of its output, and names the %i beyond it', (more, note) => {
  const [collector, mebibyte] = [new Collector('/'), 'x'.repeat(1024 * 1024)];
  for (const text of [mebibyte, 'y'.repeat(more)]) collector.take({ type: 'output', text });
  const file = { workspace: '.', project: '', file: 'a.test.js' };
  const { output = '' } = collector.facts(file, { kind: 'finished' }, { setupFiles: [], runInProcess: 1 });
  expect([output.startsWith(mebibyte), output.slice(mebibyte.length)]).toEqual([true, note]);
});

test('too many definitions are refused before they fill a small heap', async () => {
  const items = Array.from({ length: 1_000_000 }, () => '{"id":"a"}').join();
  const project = shopOf(NODE_TEST, { 'a.defects.json': `{"defects":[${items}]}` });
  const { stdout } = await project.node(['--max-old-space-size=128', CLI, 'defects', '--json']).ended;
  expect(JSON.parse(stdout)).toMatchObject({ code: 'too-many-definitions' });
});
