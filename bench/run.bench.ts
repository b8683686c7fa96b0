import { expect, test } from 'vitest';
import type { Files } from '../test/support/folder.ts';
import type { Project } from '../test/support/project.ts';
import { measured, median, range, reportFigure, reportRatio, timed } from './support/figures.ts';
import { library, passCanaries } from './support/library.ts';
import { PEERS, runPlain, VITEST } from './support/peers.ts';

test.each(PEERS)('a first run on $subject.title', async (peer) => {
  await passCanaries(peer.subject);
  const project = library(peer.subject, 60, 4);
  const [plain, ours]: [number[], number[]] = [[], []];
  for (const turn of range(3)) {
    plain.push(
      await timed(() =>
        runPlain(project, peer, ...(peer.emptyCache?.(`${project.scratch}/cache-${turn}`) ?? [])),
      ),
    );
    ours.push(await timed(() => passes(project, '--state-dir', `${project.scratch}/state-${turn}`)));
  }
  reportRatio(
    `${peer.subject.title}: a first run`,
    median(ours),
    'the plain runner',
    median(plain),
    peer.firstRun,
  );
});

test('a run with no change, as the source grows', async () => {
  const [small, large] = [await unchanged(1_000), await unchanged(10_000)];
  reportRatio('no change: 10,000 source files', large.ms, '1,000', small.ms, 10);
  const what = `no change: memory of ${large.megabytes.toFixed(0)} MB over ${small.megabytes.toFixed(0)} MB`;
  reportFigure(what, large.megabytes / small.megabytes, 10);
});

async function passes(project: Project, ...args: string[]): Promise<void> {
  expect(await project.json('run', ...args)).toMatchObject({ passing: true });
}

/** Each test file loads 250 of the source files. */
async function unchanged(sources: number): ReturnType<typeof measured> {
  const project = library(VITEST.subject, 1, 1);
  const files: Files = {};
  for (const part of range(sources / 250)) {
    const names = range(250).map((index) => `src/p${part}/f${index}.js`);
    for (const name of names) files[name] = `export function name() { return '${name}'; }\n`;
    files[`test/p${part}.test.js`] = `import { expect, test } from 'vitest';
${names.map((name, index) => `import { name as f${index} } from '../${name}';`).join('\n')}
test('names', () => { expect([${names.map((_, index) => `f${index}()`).join()}]).toHaveLength(250); });`;
  }
  project.write(files);
  await passes(project);
  await passes(project);
  return measured(project, 'run');
}
