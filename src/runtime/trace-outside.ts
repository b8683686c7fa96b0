import dgram from 'node:dgram';
import net from 'node:net';
import type { Observation } from '../model/inputs.ts';
import { intercept } from './intercept.ts';

/**
 * Watches for what may keep a state outside this thread and is no file that `fs` touches.
 * Gives a function that tells whether any was ever used, since a connection or an addon serves later runs too.
 */
export function traceOutside(isTestsOwn: (addon?: string) => boolean): () => Observation[] {
  let used = false;
  for (const [owner, name] of [
    [net.Socket.prototype, 'connect'],
    [dgram.Socket.prototype, 'send'],
    [process, 'dlopen'],
  ] as const) {
    intercept(owner, name, (args, call) => {
      used ||= isTestsOwn(name === 'dlopen' ? String(args[1]) : undefined);
      return call(args);
    });
  }
  const builtins = (Reflect.get(process, 'moduleLoadList') ?? []) as string[];
  return () =>
    used || builtins.includes('NativeModule sqlite') || builtins.includes('NativeModule wasi')
      ? [{ kind: 'trace' }]
      : [];
}
