// Notices the ports and connections that two runs could both use. The guard refuses none of them.
import dgram from 'node:dgram';
import net from 'node:net';
import { intercept } from '../intercept.ts';
import { withRealFiles } from '../real-files.ts';
import { creating } from './changes.ts';
import { realPlace } from './disk.ts';
import { admit } from './file-rules.ts';
import { optionIn } from './fs-functions.ts';
import type { Guard } from './guard.ts';
import type { GuardedRun } from './guarded-run.ts';

/** Port 0 lets the operating system choose a free one. */
interface Address {
  port: number;
  path?: string;
}

export function guardSockets(guard: Guard): void {
  for (const [owner, name] of [
    [net.Server.prototype, 'listen'],
    [dgram.Socket.prototype, 'bind'],
  ] as const) {
    intercept(owner, name, (args, call, self) => {
      guard.judge((run) => listens(guard, run, self as net.Server, addressIn(args[0])));
      return call(args);
    });
  }
  intercept(net.Socket.prototype, 'connect', (args, call) => {
    // Node's own callers pass their arguments as one list.
    const address = addressIn(Array.isArray(args[0]) ? args[0][0] : args[0]);
    guard.judge((run) => isOwn(address, run) || guard.isCompiling() || shareSocket(run));
    return call(args);
  });
  intercept(dgram.Socket.prototype, 'send', (args, call) => {
    guard.judge((run) => shareSocket(run));
    return call(args);
  });
}

function listens(guard: Guard, run: GuardedRun, server: net.Server, address: Address): void {
  const { port, path } = address;
  const isFixed = (path !== undefined || port !== 0) && !isOwn(address, run);
  if (isFixed) shareSocket(run);
  const made = path !== undefined && isSocketFile(path) ? admit(guard, run, creating(path)) : undefined;
  server.prependOnceListener('listening', () =>
    withRealFiles(() => {
      made?.();
      const chosen = optionIn(server.address(), 'port');
      if (!isFixed) return typeof chosen === 'number' ? run.note({ kind: 'port', port: chosen }) : undefined;
      // A process that keeps the port must be ended before the next run.
      const id = run.begin({});
      server.prependOnceListener('close', () => withRealFiles(() => run.end(id)));
    }),
  );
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
