// Records which environment variables a run reads.
import { types } from 'node:util';
import { Worker } from 'node:worker_threads';
import type { Observation } from '../../model/inputs.ts';
import { callers } from '../callers.ts';
import { intercept, isRecord } from '../intercept.ts';

export interface VariableTracing {
  /** Whether anything is being recorded now. */
  active(): boolean;
  observe(observation: Observation): void;
  /** The runner lists the variables only to pass them on, which makes none of them an input. */
  runnerFiles: RegExp;
}

const CALLER_DEPTH = 12;
/** The methods that clone their first argument. */
const CLONING = [
  [globalThis, 'structuredClone'],
  [Worker.prototype, 'postMessage'],
] as const;

// Taken before any test can replace them.
const { getOwnPropertyDescriptor, getPrototypeOf, keys } = Object;
const soon = queueMicrotask;

const standIns = new WeakSet<object>();
let watchesClones = false;

/** A stand-in for `process.env` that reports which variables are read. It never reports a value. */
export function tracedVariables(env: NodeJS.ProcessEnv, tracing: VariableTracing): NodeJS.ProcessEnv {
  // What is left of the runner's last listing: a copy reads each of these next, in order.
  let listed: (string | symbol)[] = [];
  let copying = false;
  const byRunner = (): boolean => {
    const caller = callers(CALLER_DEPTH).find((file) => !file.startsWith('node:'));
    return caller === undefined || tracing.runnerFiles.test(caller);
  };
  const read = (name: string | symbol, last: boolean): void => {
    if (typeof name !== 'string' || !tracing.active()) return;
    const at = listed.indexOf(name);
    // A stack costs more than a read. In the middle of a copy that the runner began, no other code runs.
    copying = at !== -1 && ((copying && at <= 1 && listed.length > 2) || byRunner());
    if (copying) listed = listed.slice(at + Number(last));
    else tracing.observe({ kind: 'variable', name });
  };

  const proxy = new Proxy(env, {
    get: (target, name) => (read(name, true), Reflect.get(target, name) as unknown),
    has: (target, name) => (read(name, true), Reflect.has(target, name)),
    getOwnPropertyDescriptor: (target, name) => (
      read(name, false),
      Reflect.getOwnPropertyDescriptor(target, name)
    ),
    // Without the proxy as receiver, so that Node sees the assignment and, for `TZ`, acts on it.
    set: (target, name, value) => Reflect.set(target, name, value),
    ownKeys(target) {
      const names = Reflect.ownKeys(target);
      if (!tracing.active()) return names;
      if (byRunner()) {
        [listed, copying] = [names, false];
        soon(() => (listed = []));
      } else {
        tracing.observe({ kind: 'variables', prefix: '' });
      }
      return names;
    },
  });
  if (!watchesClones) {
    watchesClones = true;
    for (const [owner, name] of CLONING)
      intercept(owner, name, (args, call) => call(args.length > 0 ? args.with(0, cloneable(args[0])) : args));
  }
  standIns.add(proxy);
  return proxy;
}

/** A proxy cannot be cloned, so this puts a copy in the place of a stand-in, also where an object has one as a member. */
export function cloneable(value: unknown): unknown {
  if (!isRecord(value)) return value;
  if (standIns.has(value)) return { ...value };
  if (types.isProxy(value) || getPrototypeOf(getPrototypeOf(value) ?? value) !== null) return value;
  const held = keys(value).filter((key) =>
    standIns.has(getOwnPropertyDescriptor(value, key)?.value as object),
  );
  if (held.length === 0) return value;
  return { ...value, ...Object.fromEntries(held.map((key) => [key, cloneable(value[key])])) };
}
