// Notices the ports, connections and native libraries that a test uses through Bun's own API.
import { pathOf } from '../../../project/paths.ts';
import { optionIn } from '../../../runtime/guard/fs-functions.ts';
import { connectsTo, guardSockets, listensAt, type Address } from '../../../runtime/guard/sockets.ts';
import { intercept, type Interceptor } from '../../../runtime/intercept.ts';
import { isThisMachine } from '../../../runtime/trace/outside.ts';
import { builtIn, Bun, interceptNew, prototypeOf, type Members } from './bun.ts';
import type { Watchers } from './effects.ts';

/** Stands for a port that is not known, and so is not the run's own. */
const SOME_PORT = -1;
const NativeUrl = URL;

/** `isThorough` also watches what is costly to load. See `watchesNetwork` of the job. */
export function watchNetwork({ guard, log }: Watchers, isThorough: boolean): void {
  const connect = (address: Address, host = ''): void => {
    log()?.observe({ kind: 'trace', ...(!isThisMachine(host) && { remoteHost: host }) });
    connectsTo(guard, address);
  };
  const connectTo = (target: unknown, options?: unknown): void => {
    const url = NativeUrl.parse(String(optionIn(target, 'url') ?? target));
    const path = optionIn(options, 'unix') as string | undefined;
    if (url?.protocol === 'file:') log()?.read(pathOf(url) ?? '');
    else if (url?.host)
      connect({ port: Number(url.port) || SOME_PORT, path }, url.hostname.replaceAll(/[[\]]/g, ''));
  };
  intercept(globalThis, 'fetch', (args, call) => (connectTo(...(args as [unknown])), call(args)));
  interceptNew(globalThis, 'WebSocket', (args) => (connectTo(args[0]), args));
  intercept(Bun, 'connect', (args, call) => {
    connect(addressIn(args[0]), optionIn(args[0], 'hostname') as string | undefined);
    return call(args);
  });
  for (const name of ['serve', 'listen']) {
    intercept(Bun, name, (args, call) => {
      const listening = listensAt(guard, addressIn(args[0]));
      const server = call(args);
      listening?.(optionIn(server, 'port'));
      return server;
    });
  }
  const connecting: Interceptor = (args, call) => (connect({ port: SOME_PORT }), call(args));
  intercept(Bun, 'udpSocket', connecting);
  if (!isThorough) return;

  guardSockets(guard);
  for (const name of ['sql', 'postgres']) intercept(Bun, name, connecting);
  interceptNew(Bun, 'SQL', (args) => (connect({ port: SOME_PORT }), args));
  for (const client of ['RedisClient', 'S3Client'].map((name) => prototypeOf(Bun[name]))) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(client)))
      if (typeof value === 'function' && name !== 'constructor') intercept(client, name, connecting);
  }
  const usesAddon = (args: unknown[]): unknown[] => {
    guard.hasAddon = true;
    log()?.observe({ kind: 'trace', addon: true });
    return args;
  };
  for (const name of ['dlopen', 'cc'])
    intercept(builtIn('bun:ffi'), name, (args, call) => call(usesAddon(args)));
  interceptNew((process.getBuiltinModule('node:sqlite') ?? {}) as Members, 'DatabaseSync', usesAddon);
}

/** Without a port, `Bun.serve` takes a fixed one. */
function addressIn(options: unknown): Address {
  const path = optionIn(options, 'unix');
  return typeof path === 'string'
    ? { port: 0, path }
    : { port: Number(optionIn(options, 'port') ?? SOME_PORT) };
}
