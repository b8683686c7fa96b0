// The live view of `watch` on a terminal: draws the summary, and does what each key asks for.
import { emitKeypressEvents, type Key } from 'node:readline';
import { run, type RunOptions } from '../commands/run.ts';
import { refused } from '../commands/shared/answer.ts';
import type { CommonOptions } from '../commands/shared/context.ts';
import { summary, type SummaryAnswer } from '../commands/status.ts';
import type { Progress } from '../model/progress.ts';
import { refusalOf } from '../model/refusal.ts';
import { refusalText } from '../report/terminal/refusal.ts';
import { styleFor } from '../report/terminal/style.ts';
import { matchesFilter, watchScreen, type WatchView } from '../report/terminal/watch.ts';

/** The alternate screen, with no cursor and no wrapping of long lines. */
const ENTER = '\u001B[?1049h\u001B[?25l\u001B[?7l';
const LEAVE = '\u001B[?7h\u001B[?25h\u001B[?1049l';
const MUTANT_BUDGET_S = 60;

/** Work that a key begins. It gives the page to show afterwards, or nothing for the results. */
type Action = (options: CommonOptions) => Promise<string | undefined>;

/** Draws on stderr, so that stdout holds only the final summary. */
export class WatchScreen {
  readonly #options: CommonOptions;
  readonly #quit: () => void;
  readonly #style = styleFor(process.stderr);
  #summary: SummaryAnswer | undefined;
  #view: WatchView = {};
  #action: AbortController | undefined;

  constructor(options: CommonOptions, quit: () => void) {
    this.#options = options;
    this.#quit = quit;
    const { stdin, stderr } = process;
    if (stdin.isTTY) {
      emitKeypressEvents(stdin);
      stdin.setRawMode(true).on('keypress', (text: string | undefined, key: Key) => {
        this.#press(text, key);
        this.#draw();
      });
      stdin.resume();
    }
    stderr.on('resize', () => this.#draw()).write(ENTER);
  }

  /** Only a filter needs the list of all tests. */
  get listsTests(): boolean {
    return this.#view.filter !== undefined;
  }

  show(latest: SummaryAnswer): void {
    this.#summary = latest;
    this.#draw();
  }

  close(): void {
    this.#action?.abort();
    this.#summary = undefined;
    if (process.stdin.isTTY) process.stdin.setRawMode(false);
    process.stderr.write(LEAVE);
  }

  #draw(): void {
    if (!this.#summary) return;
    const size = { rows: process.stderr.rows || 24, columns: process.stderr.columns || 80 };
    const { lines, scrolled } = watchScreen(this.#summary, this.#style, size, this.#view);
    this.#view.scrolled = scrolled;
    process.stderr.write(`\u001B[H${lines.join('\u001B[K\r\n')}\u001B[J`);
  }

  #press(text: string | undefined, { name, ctrl }: Key): void {
    const view = this.#view;
    const screen = Math.max(1, (process.stderr.rows || 24) - 8);
    const steps = new Map([
      ['up', -1],
      ['down', 1],
      ['pageup', -screen],
      ['pagedown', screen],
    ]).get(name ?? '');
    if (ctrl) return name === 'c' || name === 'd' ? this.#quit() : undefined;
    if (steps) return void (view.scrolled = (view.scrolled ?? 0) + steps);
    if (name === 'escape') {
      this.#action?.abort();
      this.#view = view.page && !view.isTyping ? { filter: view.filter } : {};
    } else if (view.isTyping) {
      if (name === 'return' || name === 'enter') view.isTyping = false;
      else if (name === 'backspace') view.filter = view.filter?.replace(/.$/u, '');
      else view.filter += text?.replaceAll(/\p{Cc}/gu, '') ?? '';
    } else {
      this.#command(text ?? '');
    }
  }

  #command(key: string): void {
    const { filter, page } = this.#view;
    const toggle = (to: WatchView['page']): void =>
      void (this.#view = { filter, page: page === to ? undefined : to });
    const runTests =
      (chosen: RunOptions): Action =>
      (options) =>
        run({ ...options, ...chosen }).then(() => undefined);
    switch (key) {
      case 'q':
        return this.#quit();
      case 'f':
        return toggle('failures');
      case 'h':
      case '?':
        return toggle('help');
      case '/':
        this.#view = { filter: '', isTyping: true };
        // If the daemon is lost, the live summary says so.
        return void summary({ ...this.#options, tests: true }).then(
          (listed) => this.#summary && this.show(listed),
          () => undefined,
        );
      case 'a':
        return void this.#perform('Running all test files', runTests({ all: true }));
      case 'u': {
        // The snapshots of a failure that the filter hides must stay as they are.
        const shown = this.#summary?.failures.filter(matchesFilter(filter ?? '')) ?? [];
        if (shown.length === 0) return;
        const paths = filter ? [...new Set(shown.map(({ file }) => file))] : undefined;
        return void this.#perform('Updating snapshots', runTests({ paths, failed: true, update: true }));
      }
      case 'm':
        return void this.#perform('Mutating the changed lines', (options) => this.#mutate(options));
    }
  }

  async #mutate(options: CommonOptions): Promise<string> {
    const [{ mutate }, { mutantsText }] = await Promise.all([
      import('../commands/mutate.ts'),
      import('../report/terminal/mutants.ts'),
    ]);
    return mutantsText(await mutate({ ...options, against: 'HEAD', budget: MUTANT_BUDGET_S }), this.#style);
  }

  /** A key ends the work of the key before it. */
  async #perform(title: string, action: Action): Promise<void> {
    this.#action?.abort();
    const { signal } = (this.#action = new AbortController());
    const showPage = (text: string | undefined): void => {
      if (signal.aborted) return;
      this.#view = { filter: this.#view.filter, page: text?.split('\n') };
      this.#draw();
    };
    const onProgress = ({ activity, done, total }: Progress): void =>
      showPage(`${activity}: ${done} of ${total}. Esc stops it.`);
    showPage(`${title}. Esc stops it.`);
    showPage(
      await action({ ...this.#options, signal, onProgress }).catch((error: unknown) =>
        refusalText(refused('watch', refusalOf(error)), this.#style),
      ),
    );
  }
}
