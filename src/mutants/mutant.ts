// What a mutant is: one small change to a source file, with the place at which it can be switched on.
import type { OperatorName } from './operators/index.ts';
import type { Statement } from './statements.ts';

export interface Range {
  start: number;
  end: number;
}

/** What an operator proposes: other text for a range. */
export interface Proposal extends Range {
  operator: OperatorName;
  text: string;
}

/**
 * The piece of code that is wrapped for a mutant. A probe there reports that the code ran. A switch there
 * chooses at run time between the original and the mutant, so that one loaded file serves many mutants.
 */
export interface SwitchSite extends Range {
  form: 'expression' | 'statement' | 'block' | 'function-body';
  /**
   * The site begins a statement, so an opening bracket would join it to a previous line without a
   * semicolon.
   */
  startsStatement?: boolean;
  /** The site is the value of a JSX attribute, so a wrapper needs braces. */
  needsJsxBraces?: boolean;
  /** The site is a condition, so only whether its value is truthy matters. */
  isCondition?: boolean;
  /** The site's variables, if it consists of nothing but variables, literals and operators. */
  operands?: string[];
  /**
   * False if a switch here would not behave like the mutant, which must then be loaded as a text of its
   * own.
   */
  switchable: boolean;
}

/** Code whose execution a probe reports: a mutant or a statement. */
export interface Traced extends Range {
  id: string;
  file: string;
  /** The index of the innermost function around the code, as probes and fingerprints number functions. */
  functionIndex?: number;
}

export interface Mutant extends Proposal, Traced {
  /** The id stays the same while the mutant's function is unchanged, wherever that function moves. */
  id: string;
  line: number;
  column: number;
  old: string;
  site: SwitchSite;
  /** The name of the nearest named function around the mutant. Empty if there is none. */
  function: string;
  /** The indexes of the functions inside the mutant's switch site. */
  innerFunctions: number[];
  /**
   * The mutant removes a use of an imported name or of `exports`. A compiler may then drop the import, and Node
   * may find other exports in the text. A switch shows neither.
   */
  mayChangeLinking: boolean;
  ignored?: { code: 'logging' | 'comment' | 'equivalent'; reason: string };
}

/** A source file with all its mutants, including those that are out of scope. */
export interface Source {
  file: string;
  text: string;
  digest: string;
  mutants: Mutant[];
  /** Given only if the command asks which statements are executed. */
  statements?: Statement[];
}

export function mutatedText(text: string, { start, end, text: replacement }: Proposal): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
