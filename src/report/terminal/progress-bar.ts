import type { Progress, ProgressListener } from '../../model/progress.ts';
import { safeLine } from '../words.ts';

interface Stream {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

const WIDTH = 20;
const REDRAW_MS = 100;
const LOG_LINE_MS = 15_000;
/** An estimate waits for this many steps, and this share of all, since the first few are seldom typical. */
const LEAST_STEPS = 3;
const LEAST_SHARE = 0.05;
const ERASE_LINE = '\r\u001B[2K';

/**
 * Shows progress as one line that is redrawn on a terminal. In a log, it prints a plain line now
 * and then.
 */
export class ProgressBar {
  readonly #stream: Stream;
  readonly #redraws: boolean;
  readonly #now: () => number;
  #activity: string | undefined;
  /** The estimate leaves out the first step, because that step includes the start-up time. */
  #firstStep: { done: number; at: number } | undefined;
  #shownAt: number;
  #drawn = false;

  constructor(stream: Stream, now: () => number = Date.now, term: string | undefined = process.env.TERM) {
    this.#stream = stream;
    this.#redraws = stream.isTTY === true && term !== 'dumb';
    this.#now = now;
    this.#shownAt = this.#redraws ? -Infinity : now();
  }

  readonly update: ProgressListener = (progress) => {
    const now = this.#now();
    if (progress.activity !== this.#activity)
      [this.#activity, this.#firstStep] = [progress.activity, undefined];
    if (progress.done > 0) this.#firstStep ??= { done: progress.done, at: now };
    if (now - this.#shownAt < (this.#redraws ? REDRAW_MS : LOG_LINE_MS)) return;
    this.#shownAt = now;

    const tally = `${progress.done}/${progress.total}${this.#estimate(progress, now)}`;
    if (this.#redraws) {
      const line = `${safeLine(progress.activity)} ${bar(progress)} ${tally}`;
      // Cut the line to the terminal's width, because a wrapped line could not be erased.
      this.#stream.write(ERASE_LINE + line.slice(0, (this.#stream.columns || 80) - 1));
      this.#drawn = true;
    } else {
      this.#stream.write(`${safeLine(progress.activity)}: ${tally}\n`);
    }
  };

  clear(): void {
    if (this.#drawn) this.#stream.write(ERASE_LINE);
    this.#drawn = false;
  }

  #estimate({ done, total }: Progress, now: number): string {
    const first = this.#firstStep;
    if (!first || done >= total || now - first.at < 1_000) return '';
    if (done - first.done < Math.max(LEAST_STEPS, total * LEAST_SHARE)) return '';
    const seconds = Math.ceil((((now - first.at) / (done - first.done)) * (total - done)) / 1_000);
    return `, about ${seconds < 90 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} left`;
  }
}

function bar({ done, total }: Progress): string {
  const filled = total > 0 ? Math.floor(WIDTH * Math.min(1, done / total)) : 0;
  return '█'.repeat(filled).padEnd(WIDTH, '░');
}
