import { test } from 'vitest';
import { settled, startDaemon } from '../test/support/daemon.ts';
import { NODE_TEST } from '../test/support/subjects.ts';
import { range, reportFigure } from './support/figures.ts';
import { anchorOf, library, sourceOf } from './support/library.ts';
import { idlePercentOf, megabytesOf } from './support/processes.ts';

const EDITS = 1_000;

test('the daemon over many edits, and then idle', async () => {
  const project = library(NODE_TEST, 10, 4);
  const pid = await startDaemon(project);
  await settled(project);
  const samples: number[] = [];
  for (const edit of range(EDITS)) {
    const file = `src/m${edit % 10}.js`;
    project.write({ [file]: sourceOf(edit % 10).replace(anchorOf(0), `grams + 0 * ${edit};`) });
    await settled(project, file);
    samples.push(megabytesOf(pid));
  }
  reportFigure(`daemon: its peak over ${EDITS} edits`, Math.max(...samples), 250, ' MB');
  const [early, late] = [Math.max(...samples.slice(0, EDITS / 2)), Math.max(...samples.slice(EDITS / 2))];
  reportFigure('daemon: the peak of the second half over that of the first', late / early, 1.15);

  reportFigure('daemon: idle CPU', await idlePercentOf(pid), 1, '%');
});
