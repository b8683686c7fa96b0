import type { Ending, ErrorFacts, Runaway, RunFacts, Step, TestFacts } from '../../model/facts.ts';
import { bareName, Namesakes, type TestFile, type TestName } from '../../model/identity.ts';
import type { Observation } from '../../model/inputs.ts';
import { rootRelative, spelledOnDisk } from '../../project/paths.ts';
import type { RunEvent } from '../../runtime/events.ts';
import { ChildReach } from './child-reach.ts';
import { inputRecord } from './input-record.ts';

const MAX_OUTPUT = 1024 * 1024;
const MAX_OUTPUT_OF_TEST = 4_000;

export interface CollectedFacts extends RunFacts {
  /** The test file has left something that the other files in a shared process would see. */
  affectsOthers?: true;
}

/** Builds one run's facts from its events, so that a run which is cut short keeps all that it had said. */
export class Collector {
  step: Step = 'load';
  /** The tests that have begun and not ended. */
  readonly running = new Set<TestFacts>();
  readonly #root: string;
  readonly #started = performance.now();
  readonly #observations: Observation[] = [];
  readonly #errors: ErrorFacts[] = [];
  readonly #applied = new Set<string>();
  readonly #tests: TestFacts[] = [];
  readonly #childReach = new ChildReach();
  readonly #namesakes = new Namesakes();
  #reachedOutsideTests: number[] = [];
  #steps: number | undefined;
  #runaway: Runaway | undefined;
  #tookManySteps: boolean | undefined;
  #abandoned: boolean | undefined;
  #leftClean: boolean | undefined;
  #affectsOthers: boolean | undefined;
  #refusedIn: TestName | undefined;
  #output = '';
  #outputLeftOut = 0;

  constructor(root: string) {
    this.#root = root;
  }

  take(event: RunEvent): void {
    if (event.type === 'declared') {
      for (const { skipped, ...test } of event.tests) {
        const state = skipped ? 'skipped' : 'not-run';
        const { occurrence } = this.#namesakes.next(test.name);
        this.#tests.push({
          ...test,
          occurrence,
          state,
          errors: [],
          fixtures: [],
          reached: [],
          durationMs: 0,
        });
      }
    } else if (event.type === 'done') {
      this.#leftClean = event.clean;
      if (event.lingered) for (const test of this.#tests) test.lingered = true;
    } else if (event.type === 'step') {
      this.step = event.step;
      const test = this.#tests[event.test ?? -1];
      if (test) this.running.add(Object.assign(test, { state: 'interrupted' }));
      this.#childReach.step(this.running);
    } else if (event.type === 'child-reached') {
      this.#childReach.add(event.probes, event.lives);
    } else if (event.type === 'result') {
      const test = this.#tests[event.test];
      const errors = event.result.errors.map((error) => this.#located(error));
      if (test)
        this.running.delete(Object.assign(test, event.result, { errors: [...test.errors, ...errors] }));
    } else if (event.type === 'error') {
      const error = this.#located(event.error);
      if (!event.tests) this.#errors.push(error);
      for (const index of event.tests ?? []) this.#tests[index]?.errors.push(error);
    } else if (event.type === 'reached') {
      this.#reachedOutsideTests = event.probes;
      this.#steps = event.steps;
    } else if (event.type === 'abandoned') {
      this.#abandoned = true;
    } else if (event.type === 'affects-others') {
      this.#affectsOthers = true;
    } else if (event.type === 'many-steps') {
      this.#tookManySteps = true;
    } else if (event.type === 'runaway') {
      this.#runaway ??= { steps: event.steps, test: this.#innermostTest() };
    } else if (event.type === 'inputs') {
      for (const observation of event.inputs) {
        this.#observations.push(observation);
        if ('replaced' in observation) this.take({ type: 'applied', path: observation.path });
      }
    } else if (event.type === 'output') {
      const kept = event.text.slice(0, MAX_OUTPUT - this.#output.length);
      this.#output += kept;
      this.#outputLeftOut += event.text.length - kept.length;
    } else if (event.type === 'printed') {
      this.#printed(event.text);
    } else if (event.type === 'refused') {
      this.#refusedIn ??= this.#innermostTest();
    } else if (event.type === 'applied') {
      this.#applied.add(this.#fileAt(event.path));
    }
  }

  facts(file: TestFile, ending: Ending, more: Pick<RunFacts, 'setupFiles' | 'runInProcess'>): CollectedFacts {
    return {
      file,
      ending,
      tests: this.#tests.map((test) => this.#childReach.addedTo(test)),
      reachedOutsideTests: [...this.#reachedOutsideTests, ...this.#childReach.outsideTests],
      steps: this.#steps,
      runaway: this.#runaway,
      tookManySteps: this.#tookManySteps,
      errors: this.#errors,
      refusedIn: this.#refusedIn,
      applied: [...this.#applied],
      inputs: inputRecord(this.#root, this.#observations),
      output:
        this.#output + (this.#outputLeftOut > 0 ? `\n[${this.#outputLeftOut} more characters left out]` : ''),
      durationMs: performance.now() - this.#started,
      abandoned: this.#abandoned,
      leftClean: this.#leftClean,
      ...(this.#affectsOthers && { affectsOthers: true }),
      ...more,
    };
  }

  /** Keeps the end of a test's output, which is nearest to a failure. Of concurrent tests, none gets any. */
  #printed(text: string): void {
    const test = [...this.running].at(-1);
    const isAround = ({ name }: TestFacts): boolean => name.every((title, at) => title === test?.name[at]);
    if (!test || ![...this.running].every(isAround)) return;
    const output = (test.output ?? '') + text;
    test.output = output.length > MAX_OUTPUT_OF_TEST ? `…${output.slice(-MAX_OUTPUT_OF_TEST)}` : output;
  }

  #innermostTest(): TestName | undefined {
    const innermost = [...this.running].at(-1);
    return innermost && bareName(innermost);
  }

  #fileAt(path: string): string {
    return rootRelative(this.#root, spelledOnDisk(path));
  }

  #located(error: ErrorFacts): ErrorFacts {
    const frames = error.frames.map((frame) => ({ ...frame, file: this.#fileAt(frame.file) }));
    return { ...error, frames };
  }
}
