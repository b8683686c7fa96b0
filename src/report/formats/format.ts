// The contract of a report format. Each is one file of this folder and one line in `index.ts`.
import type { Refused } from '../../commands/answer.ts';
import type { Reportable } from '../parts.ts';

/** What a report may need that an answer does not hold. */
export interface ReportContext {
  /** The text of each file that the answer has mutants of. Throws a `Refusal` if one has changed since. */
  sources(): Map<string, string>;
  /** The project's root as seen from the top of its checkout. */
  checkoutFolder(): string;
}

/** Every command loads every format, so a format imports its renderer only when it is called. */
export interface ReportFormat {
  /** What `--format` takes. */
  name: string;
  /** The endings that choose it in `--out`. Of two formats with one ending, the earlier in the list is the default. */
  extensions: readonly string[];
  /** It lists every test, so the command must not leave out those that passed. */
  needsAllTests: boolean;
  /** It suits only the commands that name it. Otherwise every command with results or findings offers it. */
  isSpecialised?: boolean;
  /** A program reads it from standard output, so a refusal goes there too, in this format. */
  refusesOnStdout?: boolean;
  render: (answer: Reportable, context: ReportContext) => Promise<string>;
  /** No reader may take this for a clean result. */
  renderRefusal: (refused: Refused) => Promise<string>;
}

export const REFUSAL_TITLE = 'Redproof could not answer';
