// Knows a failed assertion of a library by the package in which its error was made. No message is read.
import { framesOf } from './stack.ts';

/** The errors with which each library says that an expectation failed. It throws others when it is misused. */
const LIBRARIES: readonly { place: RegExp; name: RegExp }[] = [
  { place: /^(?:should|chai|[\w-]+-chai|(?:chai|should)-[\w-]+)\//, name: /^AssertionError$/ },
  { place: /^(?:eslint\/lib|@typescript-eslint)\/rule-tester\//, name: /^AssertionError$/ },
  { place: /^sinon\//, name: /^(?:Assert|Expectation)Error$/ },
  { place: /^@testing-library\/dom\/.*\/wait-for[\w-]*\.js$/, name: /^Error$/ },
];

/** Assertion libraries for runners that have none of their own. Their frames stand between a test and its failure. */
export const ASSERTION_FILES =
  /[\\/]node_modules[\\/](?:@matteo\.collina[\\/]tspl|chai|chai-as-promised|expect|@vitest[\\/]expect)[\\/]/;

/** supertest puts the stack of the call of `.expect()` first, and the error's own after this line. */
const SECOND_STACK = '\n----\n';
const NO_RUNNER = /$^/;

/** Where an error was made, from the name of its package on, such as `sinon/lib/assert.js`. */
export function placeOf(stack: unknown, message: string): string | undefined {
  const own = hasSecondStack(stack, message) ? stack.slice(stack.lastIndexOf(SECOND_STACK)) : stack;
  const [top] = framesOf(own, message, NO_RUNNER);
  return /^.*\/node_modules\/(.+)$/.exec(top?.file.replaceAll('\\', '/') ?? '')?.[1];
}

export function packageOf(place: string | undefined): string | undefined {
  return /^(?:@[^/]+\/)?[^/]+/.exec(place ?? '')?.[0];
}

export function isLibraryAssertion(stack: unknown, message: string, name: string): boolean {
  const made = placeOf(stack, message) ?? '';
  // A failed connection is reported from supertest too, though not from an expectation.
  if (packageOf(made) === 'supertest') return name === 'Error' && hasSecondStack(stack, message);
  return LIBRARIES.some((library) => library.place.test(made) && library.name.test(name));
}

function hasSecondStack(stack: unknown, message: string): stack is string {
  return typeof stack === 'string' && stack.replace(message, '').includes(SECOND_STACK);
}
