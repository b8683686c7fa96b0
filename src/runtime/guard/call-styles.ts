// Wraps a call in the same way whether it returns its result, takes a callback or gives a promise.
import type { Interceptor } from '../intercept.ts';
import { withRealFiles } from '../real-files.ts';
import { GuardError } from './guarded-run.ts';

export type CallStyle = 'sync' | 'callback' | 'promise';

/** Learns how a call ended, before its caller does. */
export type Ended = (error: unknown, result?: unknown) => void;

/** Runs before a call, whose arguments it may replace in their list. It throws a `GuardError` to refuse the call. */
export type BeforeCall = (args: unknown[], self: unknown) => Ended | undefined;

// Taken before any test can fake it.
const nextTick = process.nextTick.bind(process);

export function aroundCall(style: CallStyle, before: BeforeCall): Interceptor {
  return (args, call, self) => {
    const last = args.findLastIndex((value) => typeof value === 'function');
    const callback =
      style === 'callback' ? (args[last] as ((...results: unknown[]) => void) | undefined) : undefined;
    let onEnd: Ended | undefined;
    try {
      onEnd = before(args, self);
    } catch (error) {
      if (!(error instanceof GuardError) || !(callback || style === 'promise')) throw error;
      return callback ? nextTick(callback, error) : Promise.reject(error);
    }
    if (!onEnd) return call(args);

    const ended: Ended = (error, result) => withRealFiles(() => onEnd(error, result));
    const failed = (error: unknown): never => {
      ended(error);
      throw error;
    };
    if (callback)
      args[last] = (...results: unknown[]): void => (ended(results[0], results[1]), callback(...results));
    let result: unknown;
    try {
      result = call(args);
    } catch (error) {
      failed(error);
    }
    if (style === 'promise')
      return (result as Promise<unknown>).then((value) => (ended(null, value), value), failed);
    if (!callback) ended(null, result);
    return result;
  };
}
