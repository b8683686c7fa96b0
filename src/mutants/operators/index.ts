// The list of mutation operators, and how each numbers its mutants.
import { arithmetic } from './arithmetic.ts';
import { array } from './array.ts';
import { arrowFunction } from './arrow-function.ts';
import { assignment } from './assignment.ts';
import { block } from './block.ts';
import { boolean } from './boolean.ts';
import { call } from './call.ts';
import { conditional } from './conditional.ts';
import { decorator } from './decorator.ts';
import { equality } from './equality.ts';
import { logical } from './logical.ts';
import { method } from './method.ts';
import { object } from './object.ts';
import type { MutationOperator } from './operator.ts';
import { optionalChaining } from './optional-chaining.ts';
import { regex } from './regex.ts';
import { string } from './string.ts';
import { unary } from './unary.ts';
import { update } from './update.ts';

/**
 * A mutant's id is derived from its number within its function. These operators share one count,
 * so a change to this group or to its order would move the ids that users have committed.
 */
const NUMBERED_TOGETHER = [
  conditional,
  arithmetic,
  equality,
  logical,
  boolean,
  unary,
  update,
  assignment,
  string,
  array,
  object,
  method,
  optionalChaining,
  regex,
  arrowFunction,
  block,
  call,
];

/** Add a new operator at the end. It counts its own mutants, and so moves no id. */
export const OPERATORS = [...NUMBERED_TOGETHER, decorator];

export type Operator = (typeof OPERATORS)[number];
export type OperatorName = Operator['name'];

/** The name of the count that an operator's mutants take their numbers from. */
export function countOf(operator: OperatorName): string {
  return NUMBERED_TOGETHER.some(({ name }) => name === operator) ? 'shared' : `only ${operator}`;
}

/** An operator by its own name or by StrykerJS's, in any case. */
export function operatorNamed(given: string): OperatorName | undefined {
  const hasName = ({ name, strykerName = name }: MutationOperator): boolean =>
    [name, strykerName].some((known) => known.toLowerCase() === given.toLowerCase());
  return OPERATORS.find(hasName)?.name;
}
