import { framesOf } from '../../../runtime/stack.ts';
import { RUNNER_FILES } from './protocol.ts';

const MOST_FRAMES = 50;
const NativeError = Error;

/** The line of a file that the running code was called from. A stack follows source maps, and node:test may not. */
export function callSiteLine(path: string): number | undefined {
  const { stackTraceLimit } = NativeError;
  NativeError.stackTraceLimit = MOST_FRAMES;
  const { stack } = new NativeError();
  NativeError.stackTraceLimit = stackTraceLimit;
  return framesOf(stack, '', RUNNER_FILES).find(({ file }) => file === path)?.line;
}
