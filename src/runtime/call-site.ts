// Finds the line on which a test file declares a test.
import { ASSERTION_FILES } from './assertion-libraries.ts';
import { framesOf } from './stack.ts';

const MOST_FRAMES = 50;
const NativeError = Error;

/** The line of a file that the running code was called from. A stack follows source maps, and a runner may not. */
export function callSiteLine(path: string): number | undefined {
  const { stackTraceLimit } = NativeError;
  NativeError.stackTraceLimit = MOST_FRAMES;
  const { stack } = new NativeError();
  NativeError.stackTraceLimit = stackTraceLimit;
  return framesOf(stack, '', ASSERTION_FILES).find(({ file }) => file === path)?.line;
}
