// Wraps a call in the same way whether it returns its result, takes a callback or gives a promise.
import type { Interceptor } from '../intercept.ts';
import { withRealFiles } from '../real-files.ts';
import { callAndReport, type Form } from '../trace/call-endings.ts';
import { GuardError } from './guarded-run.ts';

/** Learns how a call ended, before its caller does. */
export type Ended = (error: unknown, result?: unknown) => void;

/** Runs before a call, whose arguments it may replace in their list. It throws a `GuardError` to refuse the call. */
export type BeforeCall = (args: unknown[], self: unknown) => Ended | undefined;

// Taken before any test can fake it.
const nextTick = process.nextTick.bind(process);

export function aroundCall(style: Form, before: BeforeCall): Interceptor {
  return (args, call, self) => {
    let onEnd: Ended | undefined;
    try {
      onEnd = before(args, self);
    } catch (error) {
      const callback = style === 'callback' && args.findLast((value) => typeof value === 'function');
      if (!(error instanceof GuardError) || !(callback || style === 'promise')) throw error;
      return callback ? nextTick(callback, error) : Promise.reject(error);
    }
    if (!onEnd) return call(args);
    // `callAndReport` catches nothing, and the guard must see an error such as a full disk.
    let thrown: unknown;
    const noting = (given: unknown[]): unknown => {
      try {
        return call(given);
      } catch (error) {
        throw (thrown = error);
      }
    };
    return callAndReport(style, args, noting, (failed, value) =>
      withRealFiles(() => (failed ? onEnd(value ?? thrown) : onEnd(null, value))),
    );
  };
}
