// Learns how a call ends, in each of the three forms that the functions of `fs` have, and leaves the ending as it is.
export type Form = 'sync' | 'callback' | 'promise';

/** `value` is what the call gave, or the error of a callback or a promise. It runs before the caller is told. */
export type OnEnd = (failed: boolean, value?: unknown) => void;

export function callAndReport(
  form: Form,
  args: unknown[],
  call: (args: unknown[]) => unknown,
  onEnd: OnEnd,
): unknown {
  const at = form === 'callback' ? args.findLastIndex((given) => typeof given === 'function') : -1;
  const callback = args[at] as (...results: unknown[]) => unknown;
  const reporting = function (this: unknown, ...results: unknown[]): unknown {
    onEnd(!!results[0], results[0] || results[1]);
    return callback.apply(this, results);
  };
  // No `catch`: Node would print this file's line as the place of an error that is thrown again.
  let threw = true;
  try {
    const result = call(at === -1 ? args : args.with(at, reporting));
    threw = false;
    if (form === 'promise') {
      // A handler on the caller's own promise would keep its rejection from being reported as unhandled.
      return (result as Promise<unknown>).then(
        (value) => (onEnd(false, value), value),
        (error: unknown) => (onEnd(true, error), result),
      );
    }
    if (at === -1) onEnd(false, result);
    return result;
  } finally {
    if (threw) onEnd(true);
  }
}
