import type { Step } from '../model/facts.ts';
import { emit, type Input } from './events.ts';
import { isInstalled } from './paths.ts';
import { traceChildren } from './trace-children.ts';
import { traceFiles } from './trace-files.ts';

/** Records what each run of this process depends on, and hands Node's loader the variant's text. */
export class Recorder {
  /** Node itself loaded a project module, which it will never evaluate again. */
  loadedNatively = false;
  /** An installed package was loaded or read during a run. */
  usedPackages = false;
  #variant: ReadonlyMap<string, string> | undefined;
  readonly #seen = new Set<string>();
  #unsent: Input[] = [];
  #step: Step = 'load';

  constructor(childPreload: string) {
    traceChildren({
      preload: () => childPreload,
      started: (command) => this.record(['commands', command]),
      detached: (pid) => emit({ type: 'detached', pid }),
    });
    traceFiles({
      read: (path) => this.record(['files', path]),
      absent: (path) => this.record(['absent', path]),
      load: (path) => this.#loadNatively(path),
      installed: () => (this.usedPackages ||= this.#variant !== undefined),
    });
  }

  /** `variant` maps absolute paths to their text for this run. */
  begin(variant: ReadonlyMap<string, string>): void {
    this.#variant = variant;
    this.#seen.clear();
    this.#step = 'load';
  }

  end(): void {
    this.#flush();
    this.#variant = undefined;
  }

  /** Tells the watchdog what runs now. */
  step(step: Step, timeoutMs: number, test?: number): void {
    this.#step = step;
    this.#flush();
    emit({ type: 'step', step, test, timeoutMs });
  }

  /** A module is about to be evaluated; `replaced` if with the variant's text. */
  evaluating(path: string, replaced: boolean): void {
    if (replaced) emit({ type: 'applied', path });
    if (!isInstalled(path)) this.record(['modules', path]);
  }

  record(input: Input): void {
    const key = input.join('\0');
    if (!this.#variant || this.#seen.has(key)) return;
    this.#seen.add(key);
    this.#unsent.push(input);
    // Loading brings many inputs at once. Later ones go singly, as the test may never end.
    if (this.#step !== 'load') this.#flush();
  }

  #loadNatively(path: string): string | undefined {
    if (!this.#variant) return undefined;
    const text = this.#variant.get(path);
    this.loadedNatively = true;
    this.evaluating(path, text !== undefined);
    return text;
  }

  #flush(): void {
    if (this.#unsent.length > 0) emit({ type: 'inputs', inputs: this.#unsent });
    this.#unsent = [];
  }
}
