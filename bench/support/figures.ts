import { expect } from 'vitest';
import { CLI, type Project } from '../../test/support/project.ts';

export const range = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** Wall milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of several turns, one after another. */
export async function medianTime(turns: number, work: (turn: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (const turn of range(turns)) times.push(await timed(() => work(turn)));
  return median(times);
}

const SAY_PEAK = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

/** The wall time of a command, and the peak memory of Redproof's own process. */
export async function measured(
  project: Project,
  ...args: string[]
): Promise<{ ms: number; megabytes: number; stdout: string }> {
  const start = performance.now();
  const { exit, stdout, stderr } = await project.node(['--import', SAY_PEAK, CLI, ...args]).ended;
  expect(exit, stderr).toBe(0);
  return {
    ms: performance.now() - start,
    megabytes: Number(/peak (\d+)\s*$/.exec(stderr)?.[1]) / 1_000,
    stdout,
  };
}

/** Prints a figure beside its target, and fails the benchmark if it is above. */
export function reportFigure(what: string, figure: number, most: number, unit = ''): void {
  const shown = (value: number): string => `${Number(value.toPrecision(3))}${unit}`;
  console.log(`${figure <= most ? 'ok   ' : 'SHORT'} ${what}: ${shown(figure)} (at most ${shown(most)})`);
  expect.soft(figure, what).toBeLessThanOrEqual(most);
}

/** Both times are in milliseconds, and come from this run. */
export function reportRatio(what: string, ours: number, peer: string, theirs: number, most: number): void {
  reportFigure(
    `${what} at ${ours.toFixed(0)} ms, over ${peer} at ${theirs.toFixed(0)} ms`,
    ours / theirs,
    most,
  );
}
