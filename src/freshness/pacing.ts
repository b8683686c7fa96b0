// Decides how many test files run at once where each further one costs the start of a process.
import pLimit from 'p-limit';

/** About what a process costs until it has loaded its runner and transformers, and their code runs at full speed. */
const START_MS = 1_500;
/** What a file that has never run is taken to cost, until some files of this command have shown their cost. */
const USUAL_MS = 75;

/**
 * How many processes the remaining files are worth. `remaining` holds the last duration of each, if it has
 * one. `ended` holds the durations so far, without the first, which includes a start.
 */
export function processesWorth(remaining: readonly (number | undefined)[], ended: readonly number[]): number {
  const usual = ended.toSorted((a, b) => a - b)[ended.length >> 1] ?? USUAL_MS;
  const total = remaining.reduce<number>((sum, ms) => sum + (ms ?? usual), 0);
  return Math.max(1, Math.floor(total / START_MS));
}

/** Runs the files in order, one at a time at first, and more at once as they prove worth it. */
export async function runPaced<File extends { result?: { durationMs: number } }>(
  files: readonly File[],
  most: number,
  run: (file: File) => Promise<void>,
): Promise<void> {
  const turns = pLimit(1);
  const durations: number[] = [];
  const allow = (count: number): void => {
    turns.concurrency = Math.min(most, Math.max(turns.concurrency, count));
  };
  // A file that takes longer than a start shows that the estimate was too low.
  const overdue = setInterval(() => allow(turns.concurrency * 2), 2 * START_MS);
  const runTimed = async (file: File, index: number): Promise<void> => {
    const waiting = files.slice(index).map(({ result }) => result?.durationMs);
    if (turns.concurrency < most) allow(processesWorth(waiting, durations.slice(1)));
    overdue.refresh();
    const began = performance.now();
    await run(file);
    durations.push(performance.now() - began);
  };
  const all = files.map((file, index) => turns(runTimed, file, index));
  await Promise.all(all).finally(() => clearInterval(overdue));
}
