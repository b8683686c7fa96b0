// The contract of a report format. Each is one file of this folder and one line in `index.ts`.
import type { Refused } from '../../commands/shared/answer.ts';
import type { Reportable } from '../sections.ts';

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
  /**
   * The file extensions that choose this format in `--out`. If two formats share an extension, the
   * earlier in the list is the default.
   */
  extensions: readonly string[];
  /** True if the format lists every test, so that the command must include those that passed. */
  needsAllTests: boolean;
  /** True if the command must find out which lines the tests execute. */
  needsExecutedLines?: boolean;
  /**
   * True if only the commands that name this format offer it. Otherwise every command with results
   * or findings does.
   */
  isSpecialised?: boolean;
  /**
   * True if a program reads the format from standard output, so that a refusal must go there too.
   */
  refusesOnStdout?: boolean;
  render: (answer: Reportable, context: ReportContext) => Promise<string>;
  /** Renders a refusal in a way that no reader of the format can mistake for a clean result. */
  renderRefusal: (refused: Refused) => Promise<string>;
}

export const REFUSAL_TITLE = 'Redproof could not answer';
