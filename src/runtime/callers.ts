// Taken before any test can replace it.
const NativeError = Error;

/** The files of the calls under way, innermost first, without Redproof's own. */
export function callers(depth: number): string[] {
  // oxlint-disable-next-line typescript/unbound-method -- it is only put back
  const { prepareStackTrace, stackTraceLimit } = NativeError;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  NativeError.prepareStackTrace = (_, sites) => sites;
  NativeError.stackTraceLimit = depth;
  NativeError.captureStackTrace(holder);
  const files = holder.stack?.map((site) => site.getFileName()) ?? [];
  Object.assign(NativeError, { prepareStackTrace, stackTraceLimit });
  return files.filter((file): file is string => !!file && file !== files[0]);
}
