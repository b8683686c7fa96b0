import { connect, type Socket } from 'node:net';
import type { ProgressListener } from '../model/progress.ts';
import { Refusal } from '../model/refusal.ts';
import { buildDigest } from '../process/entry.ts';
import { addressOf, readCard } from './address.ts';
import {
  MAX_ANSWER_BYTES,
  newSecret,
  proofOf,
  PROTOCOL,
  proves,
  readLines,
  send,
  type Line,
} from './wire.ts';

const GREETING_LIMIT_MS = 20_000;
const RESTART = 'Restart the daemon: run `redproof stop`, then `redproof start`.';

export interface AskOptions {
  signal?: AbortSignal;
  onProgress?: ProgressListener;
}

interface Awaited {
  resolve(line: Line): void;
  reject(error: unknown): void;
  onProgress?: ProgressListener;
}

/** A connection to a daemon that has proven itself. What the daemon holds for it ends when it closes. */
export class Client {
  readonly pid: number;
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #awaited: Awaited[] = [];
  #failure: unknown;

  /** Nothing if no daemon runs for the root. Throws a `Refusal` if something listens that cannot be trusted or is silent. */
  static async connect(root: string, signal?: AbortSignal): Promise<Client | undefined> {
    const address = addressOf(root);
    const card = readCard(address);
    const socket = card && (await opened(address.socket));
    if (!card || !socket) return undefined;

    const client = new Client(socket, card.pid);
    const silent = new Refusal(
      'daemon-silent',
      `The daemon, process ${card.pid}, does not answer.`,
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
    if (!proves(greeting.proof, proofOf(card.key, 'daemon', nonce))) {
      client.close();
      throw new Refusal(
        'daemon-impostor',
        `What listens on ${address.socket} is not this project's daemon, and was told nothing.`,
        'Run `redproof start`, which replaces the socket.',
      );
    }
    send(socket, {
      proof: proofOf(card.key, 'client', greeting.nonce),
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
  async ask<Answer>(request: string, params: unknown = {}, options: AskOptions = {}): Promise<Answer> {
    const { answer, refusal } = await this.#exchange({ request, params }, options);
    if (refusal) throw new Refusal(refusal.code, refusal.message, refusal.next);
    return answer as Answer;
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

/** A socket that a killed daemon left refuses. */
function opened(path: string): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect(path, () => resolve(socket)).once('error', () => resolve(undefined));
  });
}
