// Notices the ports and connections that two runs could both use. The guard refuses none of them.
import type { Server } from 'node:net';
import { intercept } from '../intercept.ts';
import { withRealFiles } from '../real-files.ts';
import { creating } from './changes.ts';
import { realPlace } from './disk.ts';
import { admit } from './file-rules.ts';
import { optionIn } from './fs-functions.ts';
import type { Guard } from './guard.ts';
import type { GuardedRun } from './guarded-run.ts';

/** Port 0 lets the operating system choose a free one. */
export interface Address {
  port: number;
  path?: string;
}

export function guardSockets(guard: Guard): void {
  const [net, dgram] = [process.getBuiltinModule('node:net'), process.getBuiltinModule('node:dgram')];
  for (const [owner, name] of [
    [net.Server.prototype, 'listen'],
    [dgram.Socket.prototype, 'bind'],
  ] as const) {
    intercept(owner, name, (args, call, self) => {
      const server = self as Server;
      const listening = listensAt(guard, addressIn(args[0]));
      if (!listening) return call(args);
      server.prependOnceListener('listening', () => {
        const closed = listening(optionIn(server.address(), 'port'));
        if (closed) server.prependOnceListener('close', closed);
      });
      return call(args);
    });
  }
  intercept(net.Socket.prototype, 'connect', (args, call) => {
    // Node's own callers pass their arguments as one list.
    connectsTo(guard, addressIn(Array.isArray(args[0]) ? args[0][0] : args[0]));
    return call(args);
  });
  intercept(dgram.Socket.prototype, 'send', (args, call) => {
    guard.judge((run) => shareSocket(run));
    return call(args);
  });
}

export function connectsTo(guard: Guard, address: Address): void {
  guard.judge((run) => isOwn(address, run) || guard.isCompiling() || shareSocket(run));
}

/**
 * Call before a server listens. In a guarded run it gives a function to call with the port once the server
 * listens. That may give one to call when the server has closed.
 */
export function listensAt(
  guard: Guard,
  address: Address,
): ((chosen: unknown) => (() => void) | void) | undefined {
  return guard.judge((run) => {
    const { port, path } = address;
    const isFixed = (path !== undefined || port !== 0) && !isOwn(address, run);
    if (isFixed) shareSocket(run);
    const made = path !== undefined && isSocketFile(path) ? admit(guard, run, creating(path)) : undefined;
    return (chosen) =>
      withRealFiles(() => {
        made?.();
        if (!isFixed)
          return typeof chosen === 'number' ? run.note({ kind: 'port', port: chosen }) : undefined;
        // A process that keeps the port must be ended before the next run.
        const id = run.begin({});
        return () => withRealFiles(() => run.end(id));
      });
  });
}

function shareSocket(run: GuardedRun): void {
  run.share();
  if (!run.journal.usedSocket) run.note({ kind: 'socket' });
}

function isOwn({ port, path }: Address, { journal }: GuardedRun): boolean {
  journal.refresh();
  if (path === undefined) return journal.ports.has(port);
  return isSocketFile(path) && journal.isTemporary(realPlace(path, false));
}

/** Linux's abstract sockets and Windows' pipes have names but no file. */
function isSocketFile(path: string): boolean {
  return !/^(?:\0|\\\\)/.test(path);
}

function addressIn(first: unknown): Address {
  const path = optionIn(first, 'path') ?? first;
  if (typeof path === 'string' && !(Number(path) >= 0)) return { port: 0, path };
  return { port: Number(optionIn(first, 'port') ?? first) || 0 };
}
