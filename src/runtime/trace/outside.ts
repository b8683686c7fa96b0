import type { Observation } from '../../model/inputs.ts';
import { intercept, isRecord } from '../intercept.ts';

const THIS_MACHINE = /^(?:(?:.*\.)?localhost|(?:::ffff:)?127\.[\d.]+|0\.0\.0\.0|::1?|)$/i;

/**
 * Watches for what may keep a state outside this thread and is no file that `fs` touches.
 * Gives a function that lists all that was ever used, since a connection or an addon serves later runs too.
 */
export function traceOutside(
  isTestsOwn: (addon?: string) => boolean,
  watchesSockets = true,
): () => Observation[] {
  let [hasSocket, hasAddon] = [false, false];
  const remoteHosts = new Set<string>();
  if (watchesSockets) {
    intercept(process.getBuiltinModule('node:net').Socket.prototype, 'connect', (args, call) => {
      if (!isTestsOwn()) return call(args);
      hasSocket = true;
      const host = hostIn(args);
      if (!isThisMachine(host)) remoteHosts.add(host);
      return call(args);
    });
    intercept(process.getBuiltinModule('node:dgram').Socket.prototype, 'send', (args, call) => {
      hasSocket ||= isTestsOwn();
      return call(args);
    });
  }
  intercept(process, 'dlopen', (args, call) => {
    hasAddon ||= isTestsOwn(String(args[1]));
    return call(args);
  });
  return () => [
    ...(hasSocket ? [{ kind: 'trace' as const }] : []),
    ...(hasAddon || hasBuiltInAddon() ? [{ kind: 'trace' as const, addon: true }] : []),
    ...[...remoteHosts].map((remoteHost) => ({ kind: 'trace' as const, remoteHost })),
  ];
}

export function isThisMachine(host: string): boolean {
  return THIS_MACHINE.test(host);
}

/** Whether one of the modules of Node that write files without `fs` has been loaded. */
export function hasBuiltInAddon(): boolean {
  const builtins = (Reflect.get(process, 'moduleLoadList') ?? []) as string[];
  return builtins.includes('NativeModule sqlite') || builtins.includes('NativeModule wasi');
}

/** Node's own callers pass their arguments as one list. Empty for the default host and for a socket file. */
function hostIn([first, second]: unknown[]): string {
  const options: unknown = Array.isArray(first) ? first[0] : first;
  const host = isRecord(options) ? !options['path'] && options['host'] : second;
  return typeof host === 'string' ? host : '';
}
