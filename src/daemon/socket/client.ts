// The client's end of the daemon's socket.
import { connect, type Socket } from 'node:net';
import type { ProgressListener } from '../../model/progress.ts';
import { Refusal } from '../../model/refusal.ts';
import { buildDigest } from '../../process/entry.ts';
import { addressOf, readDaemonInfo } from './address.ts';
import type { ControlMethods, MethodMap } from './methods.ts';
import {
  MAX_ANSWER_BYTES,
  newSecret,
  proofOf,
  PROTOCOL,
  proves,
  readLines,
  send,
  type Line,
} from './protocol.ts';

const GREETING_LIMIT_MS = 20_000;
const RESTART = 'Restart the daemon: run `redproof stop`, then `redproof start`.';

export interface AskOptions {
  signal?: AbortSignal;
  onProgress?: ProgressListener;
}

interface PendingRequest {
  resolve(line: Line): void;
  reject(error: unknown): void;
  onProgress?: ProgressListener;
}

/**
 * A connection to a daemon that has proven that it knows the key. Closing the connection ends any
 * pause or wait that the client asked for.
 */
export class Client<Methods extends MethodMap = ControlMethods> {
  readonly pid: number;
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #awaited: PendingRequest[] = [];
  #failure: unknown;

  /**
   * Returns undefined if no daemon runs for the root. Throws a `Refusal` if the listener does not
   * answer or cannot prove that it knows the key.
   */
  static async connect<Methods extends MethodMap = ControlMethods>(
    root: string,
    signal?: AbortSignal,
  ): Promise<Client<Methods> | undefined> {
    const address = addressOf(root);
    const daemonInfo = readDaemonInfo(address);
    const socket = daemonInfo && (await opened(address.socket));
    if (!daemonInfo || !socket) return undefined;

    const client = new Client<Methods>(socket, daemonInfo.pid);
    const silent = new Refusal(
      'daemon-silent',
      `The daemon, process ${daemonInfo.pid}, does not answer.`,
      'End that process, and start it again.',
    );
    const timer = setTimeout(() => client.#fail(silent), GREETING_LIMIT_MS);
    const nonce = newSecret();
    const greeting = await client
      .#exchange({ nonce }, { signal })
      .catch((error: unknown) => {
        if (error === silent || signal?.aborted) throw error;
        return undefined;
      })
      .finally(() => clearTimeout(timer));
    // A daemon that is just ending accepts a connection and drops it.
    if (!greeting) return undefined;
    if (!proves(greeting.proof, proofOf(daemonInfo.key, 'daemon', nonce))) {
      client.close();
      throw new Refusal(
        'daemon-impostor',
        `What listens on ${address.socket} is not this project's daemon, and was told nothing.`,
        'Run `redproof start`, which replaces the socket.',
      );
    }
    send(socket, {
      proof: proofOf(daemonInfo.key, 'client', greeting.nonce),
      version: `${PROTOCOL} ${buildDigest()}`,
    });
    return client;
  }

  private constructor(socket: Socket, pid: number) {
    this.pid = pid;
    this.#socket = socket;
    const lost = (cause: string): void => this.#fail(new Refusal('daemon-lost', cause, RESTART));
    socket.on('error', () => undefined);
    this.closed = new Promise((resolve) => {
      socket.once('close', () => (lost('The daemon ended before it answered.'), resolve()));
    });
    const take = (line: Line): void => {
      if (line.progress) this.#awaited[0]?.onProgress?.(line.progress);
      else this.#awaited.shift()?.resolve(line);
    };
    readLines(socket, MAX_ANSWER_BYTES, take, lost);
  }

  /** Rejects with the daemon's `Refusal`. An abort closes the connection. */
  ask(request: 'ping'): Promise<object>;
  ask<Name extends keyof Methods & string>(
    request: Name,
    params: Methods[Name]['params'],
    options?: AskOptions,
  ): Promise<Methods[Name]['answer']>;
  async ask(request: string, params: object = {}, options: AskOptions = {}): Promise<unknown> {
    const { answer, refusal } = await this.#exchange({ request, params }, options);
    if (refusal) throw new Refusal(refusal.code, refusal.message, refusal.next);
    return answer;
  }

  close(): void {
    this.#socket.destroy();
  }

  #exchange(line: Line, { signal, onProgress }: AskOptions): Promise<Line> {
    const abort = (): void => this.#fail(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    return new Promise<Line>((resolve, reject) => {
      if (this.#failure !== undefined) return reject(this.#failure);
      this.#awaited.push({ resolve, reject, onProgress });
      send(this.#socket, line);
    }).finally(() => signal?.removeEventListener('abort', abort));
  }

  #fail(failure: unknown): void {
    this.#failure ??= failure;
    this.close();
    for (const awaited of this.#awaited.splice(0)) awaited.reject(this.#failure);
  }
}

/**
 * Returns undefined if the connection is refused, as it is by the socket file of a killed daemon.
 */
function opened(path: string): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect(path, () => resolve(socket)).once('error', () => resolve(undefined));
  });
}
