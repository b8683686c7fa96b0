import { isOwnFile } from './own-files.ts';

const MOST_FRAMES = 200;

// Taken before any test can replace them.
const NativeError = Error;
const { set } = Reflect;

/** The formatter with which a stack gives its call sites in place of a text. */
export const asCallSites = (_: unknown, sites: NodeJS.CallSite[]): unknown => sites;

/** Whether Node is evaluating a module, and no test that this has started is nearer on the stack. */
export function isLoadingModule(): boolean {
  const nearest = callers(MOST_FRAMES).find((file) =>
    /^node:internal\/(?:modules|vm|test_runner)\//.test(file),
  );
  return nearest !== undefined && !nearest.startsWith('node:internal/test_runner/');
}

/** The files of the calls under way, innermost first, without Redproof's own. */
export function callers(depth: number): string[] {
  // oxlint-disable-next-line typescript/unbound-method -- it is only put back
  const { prepareStackTrace, stackTraceLimit } = NativeError;
  const holder: { stack?: NodeJS.CallSite[] | string } = {};
  // Unlike an assignment, this does not throw where `Error` is frozen.
  set(NativeError, 'prepareStackTrace', asCallSites);
  set(NativeError, 'stackTraceLimit', depth);
  NativeError.captureStackTrace(holder);
  const { stack = [] } = holder;
  set(NativeError, 'prepareStackTrace', prepareStackTrace);
  set(NativeError, 'stackTraceLimit', stackTraceLimit);
  // While another stack is being formatted, as when a source map is read for it, V8 gives only text.
  const files =
    typeof stack === 'string'
      ? Array.from(stack.matchAll(/^\s+at (?:async )?(?:.*? \()?(.+):\d+:\d+\)?$/gm), ([, file]) => file)
      : stack.map((site) => site.getFileName());
  return files.filter((file): file is string => !!file && !isOwnFile(file));
}
