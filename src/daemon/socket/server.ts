// The daemon's end of its socket: checks each client's key and answers its requests in order.
import { once } from 'node:events';
import { utimesSync, writeFileSync } from 'node:fs';
import { createServer, type Server as Listener, type Socket } from 'node:net';
import { join } from 'node:path';
import type { ProgressListener } from '../../model/progress.ts';
import { orRefusal, Refusal, refusalOf } from '../../model/refusal.ts';
import { buildDigest } from '../../process/entry.ts';
import { discard, remove } from '../../process/held-files.ts';
import { takeLock } from '../../store/lock.ts';
import { addressOf, checkLength, makePrivate, readDaemonInfo, type Address } from './address.ts';
import { Client } from './client.ts';
import {
  MAX_REQUEST_BYTES,
  MAX_UNANSWERED,
  newSecret,
  proofOf,
  PROTOCOL,
  proves,
  readLines,
  send,
  type Line,
} from './protocol.ts';

/** The client of one request. */
export interface Caller {
  /** Aborts when the client disconnects. */
  signal: AbortSignal;
  onProgress: ProgressListener;
}

export type Handler = (request: string, params: unknown, caller: Caller) => Promise<unknown>;

/** How long a client may take to prove that it knows the key, or to read an answer. */
const STALL_LIMIT_MS = 30_000;

/** The private socket of one root. */
export class Server {
  readonly #address: Address;
  readonly #key = newSecret();
  readonly #listener: Listener;
  readonly #handle: Handler;

  /**
   * Starts to listen on the root's socket. If another daemon already does, returns that daemon's
   * process id.
   */
  static async claim(root: string, handle: Handler, signal: AbortSignal): Promise<Server | number> {
    const address = addressOf(root);
    checkLength(address);
    makePrivate(address.folder);
    const lock = await takeLock(join(address.folder, 'starting'), signal, () => undefined);
    try {
      const other = await orRefusal(Client.connect(root, signal));
      if (other instanceof Client) return (other.close(), other.pid);
      if (other?.code === 'daemon-silent') throw other;
      const server = new Server(address, handle);
      if (process.platform !== 'win32') remove(address.socket);
      await once(server.#listener.listen(address.socket), 'listening');
      writeFileSync(address.daemonInfo, JSON.stringify({ pid: process.pid, key: server.#key }), {
        mode: 0o600,
      });
      return server;
    } finally {
      lock.release();
    }
  }

  private constructor(address: Address, handle: Handler) {
    this.#address = address;
    this.#handle = handle;
    this.#listener = createServer((socket) => this.#serve(socket));
  }

  /**
   * Touches the socket and the info file, so that no cleaner of old temporary files deletes them.
   * Returns false if they are gone or belong to another daemon.
   */
  renew(): boolean {
    try {
      const now = new Date();
      utimesSync(this.#address.daemonInfo, now, now);
      if (process.platform !== 'win32') utimesSync(this.#address.socket, now, now);
      return readDaemonInfo(this.#address)?.key === this.#key;
    } catch {
      return false;
    }
  }

  /**
   * Stops listening. Open connections are left to end with the process, which tells `stop` that the
   * daemon is gone.
   */
  close(): void {
    if (!this.renew()) return;
    discard(this.#address.daemonInfo);
    this.#listener.close();
  }

  #serve(socket: Socket): void {
    const disconnected = new AbortController();
    const nonce = newSecret();
    let stall: NodeJS.Timeout | undefined = setTimeout(() => socket.destroy(), STALL_LIMIT_MS);
    let [stage, version, unanswered] = ['greeting' as 'greeting' | 'proof' | 'requests', '', 0];
    let last: Promise<void> = Promise.resolve();
    const clearStallTimer = (): void => void (clearTimeout(stall), (stall = undefined));
    const dismiss = (cause: string): void => {
      send(socket, {
        refusal: { code: 'bad-request', message: cause, next: 'Use the redproof command or its API.' },
      });
      socket.destroySoon();
    };
    const caller: Caller = {
      signal: disconnected.signal,
      onProgress: (progress) => {
        if (!socket.writableNeedDrain) send(socket, { progress });
      },
    };
    const answer = async (line: Line): Promise<void> => {
      if (disconnected.signal.aborted) return;
      send(socket, await this.#answer(line, version, caller));
      unanswered--;
      if (!socket.writableNeedDrain) return;
      stall = setTimeout(() => socket.destroy(), STALL_LIMIT_MS);
      await once(socket, 'drain', { signal: disconnected.signal }).catch(() => undefined);
      clearStallTimer();
    };
    const take = (line: Line): void => {
      if (stage === 'greeting') {
        stage = 'proof';
        send(socket, { nonce, proof: proofOf(this.#key, 'daemon', line.nonce) });
      } else if (stage === 'proof') {
        if (!proves(line.proof, proofOf(this.#key, 'client', nonce))) return void socket.destroy();
        [stage, version] = ['requests', String(line.version)];
        clearStallTimer();
      } else if (++unanswered > MAX_UNANSWERED) {
        dismiss(`More requests are unanswered than the limit of ${MAX_UNANSWERED}.`);
      } else {
        last = last.then(() => answer(line));
      }
    };
    socket
      .on('error', () => undefined)
      .once('close', () => (clearStallTimer(), disconnected.abort(new Error('The client left.'))));
    readLines(socket, MAX_REQUEST_BYTES, take, dismiss);
  }

  async #answer({ request, params }: Line, version: string, caller: Caller): Promise<Line> {
    try {
      if (request !== 'stop' && version !== `${PROTOCOL} ${buildDigest()}`) {
        throw new Refusal(
          'daemon-version',
          'The daemon was started by another version of Redproof.',
          'Restart the daemon: run `redproof stop`, then `redproof start`.',
        );
      }
      return { answer: (await this.#handle(String(request), params, caller)) ?? null };
    } catch (error) {
      const { code, message, next } = refusalOf(error);
      return { refusal: { code, message, next } };
    }
  }
}
