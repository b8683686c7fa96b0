import type { OperatorName } from './operators/index.ts';

export interface Range {
  start: number;
  end: number;
}

/** What an operator proposes: other text for a range. */
export interface Proposal extends Range {
  operator: OperatorName;
  text: string;
}

/** The piece of code that a switch or a probe for a mutant goes around. */
export interface SwitchSite extends Range {
  form: 'expression' | 'statement' | 'block' | 'function-body';
  /** It begins a statement, which a bracket would join to a line before it that has no semicolon. */
  leads?: boolean;
  /** It is the value of a JSX attribute. */
  braced?: boolean;
  /** Only its truth matters. */
  tested?: boolean;
  /** Its variables, if it consists of nothing but those, literals and operators. */
  operands?: string[];
  /** False if it can have a probe, but only the mutant's own text does what the mutant does. */
  switchable: boolean;
}

export interface Mutant extends Proposal {
  /** It lasts while the mutant's function is unchanged, wherever that moves. */
  id: string;
  file: string;
  line: number;
  column: number;
  old: string;
  site: SwitchSite;
  /** The nearest function around it that has a name. Empty outside all of them. */
  function: string;
  /** That of the innermost function around it, as probes and fingerprints number them. */
  functionIndex?: number;
  /** Those of the functions inside its host. */
  innerFunctions: number[];
  ignored?: { code: 'logging' | 'comment' | 'equivalent'; reason: string };
}

/** A source file with all its mutants, those out of scope too. */
export interface Source {
  file: string;
  text: string;
  digest: string;
  mutants: Mutant[];
}

export function mutatedText(text: string, { start, end, text: replacement }: Proposal): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
