// Applies a run's choice of tests as they are declared and as they end.
import { leftOutBy, type Choice } from '../model/choice.ts';
import { among, Namesakes, sameTest, type TestName } from '../model/identity.ts';

export class ChosenTests<Test> {
  /** The last test that the run asks for has ended, or a failure has ended the run. */
  isPastLast = false;
  readonly #choice: Choice;
  readonly #namesakes = new Namesakes();
  readonly #unwanted = new Set<Test>();
  readonly #tolerated = new Set<Test>();
  readonly #isSkipped: (test: TestName) => boolean;
  readonly #isTolerated: (test: TestName) => boolean;
  #last: Test | undefined;

  constructor(choice: Choice) {
    this.#choice = choice;
    this.#isSkipped = leftOutBy(choice);
    this.#isTolerated = among(choice.bail?.except);
  }

  /** Tests that share a name must come in the order in which they run. */
  declared(test: Test, name: string[]): void {
    const named = this.#namesakes.next(name);
    if (this.#isSkipped(named)) this.#unwanted.add(test);
    if (this.#isTolerated(named)) this.#tolerated.add(test);
    if (this.#choice.upTo && sameTest(this.#choice.upTo, named)) this.#last = test;
  }

  /** Whether the choice leaves the test out by name. */
  isUnwanted(test: Test): boolean {
    return this.#unwanted.has(test);
  }

  ended(test: Test, failed: boolean): void {
    this.isPastLast ||= test === this.#last || (failed && !!this.#choice.bail && !this.#tolerated.has(test));
  }
}
