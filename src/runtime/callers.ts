import { isOwnFile } from './own-files.ts';

// Taken before any test can replace it.
const NativeError = Error;

/** The files of the calls under way, innermost first, without Redproof's own. */
export function callers(depth: number): string[] {
  // oxlint-disable-next-line typescript/unbound-method -- it is only put back
  const { prepareStackTrace, stackTraceLimit } = NativeError;
  const holder: { stack?: NodeJS.CallSite[] | string } = {};
  NativeError.prepareStackTrace = (_, sites) => sites;
  NativeError.stackTraceLimit = depth;
  NativeError.captureStackTrace(holder);
  const { stack = [] } = holder;
  Object.assign(NativeError, { prepareStackTrace, stackTraceLimit });
  // While another stack is being formatted, as when a source map is read for it, V8 gives only text.
  const files =
    typeof stack === 'string'
      ? Array.from(stack.matchAll(/^\s+at (?:.*? \()?(.+):\d+:\d+\)?$/gm), ([, file]) => file)
      : stack.map((site) => site.getFileName());
  return files.filter((file): file is string => !!file && !isOwnFile(file));
}
