import { createBirpc, type BirpcReturn } from 'birpc';
import { textPacker, textUnpacker } from './repeated-texts.ts';

/** Either end of a Node IPC channel. */
interface Port {
  send?(message: object, callback: (error: Error | null) => void): unknown;
  on(event: 'message', listener: (message: unknown) => void): unknown;
}

/** `m` is the name of the function, in a message that calls one. */
interface Message {
  m?: string;
}

export type Channel<Remote extends object, Local extends object> = BirpcReturn<Remote, Local>;

/** Calls in both directions over IPC. The project's code may use the same channel; its messages are ignored. */
export function openChannel<Remote extends object, Local extends object>(
  port: Port,
  local: Local,
): Channel<Remote, Local> {
  // Bound now, since a test may replace `process.send`.
  const send = port.send?.bind(port);
  if (!send) throw new Error('This file runs only as a child process of Redproof.');
  const [pack, unpack] = [textPacker(), textUnpacker()];
  return createBirpc<Remote, Local>(local, {
    serialize: (message: Message) => (message.m === 'run' ? pack(message) : message),
    deserialize: (message: Message) => (message.m === 'run' ? unpack(message) : message),
    // A send fails only when the other side is gone, and its exit is handled where it was spawned.
    post: (redproof: unknown) => void send({ redproof }, () => undefined),
    on: (listener) =>
      void port.on('message', (message) => {
        if (typeof message === 'object' && message !== null && 'redproof' in message)
          listener(message.redproof);
      }),
    timeout: -1,
  });
}
