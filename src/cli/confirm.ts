import { createInterface } from 'node:readline';

/** Shows a text and asks y/N. Without a terminal, the answer is no. */
export function confirm(text: string, question: string, signal?: AbortSignal): Promise<boolean> {
  process.stderr.write(`${text}\n`);
  if (!process.stdin.isTTY) return Promise.resolve(false);
  const lines = createInterface({ input: process.stdin, output: process.stderr, signal });
  return new Promise((resolve) => {
    lines.once('close', () => resolve(false));
    lines.question(`${question} [y/N] `, (reply) => {
      resolve(/^y(?:es)?$/i.test(reply.trim()));
      lines.close();
    });
  });
}
