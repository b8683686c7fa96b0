import type { ErrorFacts } from './facts.ts';
import type { Place } from './place.ts';

/** An error as answers show it. */
export interface Failure {
  message: string;
  /** The innermost place in the project's own code. */
  place?: Place;
  expected?: string;
  actual?: string;
}

export function failureOf({ message, frames, expected, actual }: ErrorFacts): Failure {
  const frame = frames.find(({ owner }) => owner === 'project');
  return {
    message,
    place: frame && { file: frame.file, line: frame.line, column: frame.column },
    expected,
    actual,
  };
}
