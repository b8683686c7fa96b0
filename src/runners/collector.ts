import { realpathSync } from 'node:fs';
import type { Ending, ErrorFacts, RunFacts, Step, TestFacts } from '../model/facts.ts';
import { withOccurrences, type TestFile } from '../model/identity.ts';
import { emptyInputs } from '../model/inputs.ts';
import { rootRelative } from '../project/paths.ts';
import type { Input, RunEvent } from '../runtime/events.ts';

/** Builds one run's facts from its events, so that a run which is cut short keeps all that it had said. */
export class Collector {
  step: Step = 'load';
  readonly #root: string;
  readonly #started = performance.now();
  readonly #inputs = emptyInputs();
  readonly #seen = new Set<string>();
  readonly #errors: ErrorFacts[] = [];
  readonly #applied = new Set<string>();
  #tests: TestFacts[] = [];

  constructor(root: string) {
    this.#root = root;
  }

  take(event: RunEvent): void {
    if (event.type === 'declared') {
      this.#tests = withOccurrences(event.tests).map(({ skipped, ...test }) => ({
        ...test,
        state: skipped ? 'skipped' : 'not-run',
        errors: [],
        fixtures: [],
        reached: [],
        durationMs: 0,
      }));
    } else if (event.type === 'step') {
      this.step = event.step;
      const test = this.#tests[event.test ?? -1];
      if (test) test.state = 'interrupted';
    } else if (event.type === 'result') {
      const test = this.#tests[event.test];
      const errors = event.result.errors.map((error) => this.#located(error));
      if (test) Object.assign(test, event.result, { errors: [...test.errors, ...errors] });
    } else if (event.type === 'error') {
      const error = this.#located(event.error);
      if (!event.tests) this.#errors.push(error);
      for (const index of event.tests ?? []) this.#tests[index]?.errors.push(error);
    } else if (event.type === 'inputs') {
      for (const input of event.inputs) this.#record(input);
    } else if (event.type === 'applied') {
      this.#applied.add(rootRelative(this.#root, event.path));
    }
  }

  facts(file: TestFile, ending: Ending, more: Pick<RunFacts, 'setupFiles' | 'runInProcess'>): RunFacts {
    return {
      file,
      ending,
      tests: this.#tests,
      errors: this.#errors,
      applied: [...this.#applied],
      inputs: this.#inputs,
      durationMs: performance.now() - this.#started,
      ...more,
    };
  }

  #record(input: Input): void {
    const key = JSON.stringify(input);
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    if (input[0] === 'commands') this.#inputs.commands.push(input[1]);
    else this.#inputs[input[0]].push(rootRelative(this.#root, realPath(input[1])));
  }

  #located(error: ErrorFacts): ErrorFacts {
    const frames = error.frames.map((frame) => ({ ...frame, file: rootRelative(this.#root, frame.file) }));
    return { ...error, frames };
  }
}

function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
