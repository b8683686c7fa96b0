import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { settled, startDaemon } from '../test/support/daemon.ts';
import { NODE_TEST } from '../test/support/subjects.ts';
import { range, reportFigure } from './support/figures.ts';
import { anchorOf, library, sourceOf } from './support/library.ts';

const EDITS = 1_000;
const IDLE_S = 20;

function megabytesOf(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1_000;
}

/** In hundredths of a second. */
function ticksOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
  return Number(fields[11]) + Number(fields[12]);
}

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

  await sleep(2_000);
  const before = ticksOf(pid);
  await sleep(IDLE_S * 1_000);
  reportFigure('daemon: idle CPU', (ticksOf(pid) - before) / IDLE_S, 1, '%');
});
