import { writeSync } from 'node:fs';
import { Client } from '../daemon/client.ts';
import { findRoot } from '../project/root.ts';
import { PLAIN, styleFor } from '../report/style.ts';

export interface PrintRequest {
  command: string;
  cwd: string;
  paths: string[];
  json: boolean;
  colour: boolean;
}

export interface Printed {
  text: string;
  gates: boolean;
}

/**
 * Has the daemon answer a plain query in its final form, since loading the rest of Redproof takes
 * longer than that. Gives the exit code; or nothing, and then the usual way gives the answer or the refusal.
 */
export async function answerQuickly([command = '', ...words]: string[]): Promise<number | undefined> {
  const paths = words.filter((word) => word !== '--json');
  const fits = { summary: paths.length === 0, status: paths.length > 0, wait: true, changes: true }[command];
  if (fits !== true || paths.some((word) => word.startsWith('-'))) return undefined;
  const json = paths.length < words.length;
  const cwd = process.cwd();
  let printed: Printed | undefined;
  let client: Client | undefined;
  try {
    client = await Client.connect(findRoot(cwd));
    const colour = !json && styleFor(process.stdout) !== PLAIN;
    printed = await client?.ask<Printed>('print', {
      command,
      cwd,
      paths,
      json,
      colour,
    } satisfies PrintRequest);
  } catch {
    return undefined;
  } finally {
    client?.close();
  }
  if (!printed) return undefined;
  await print(Buffer.from(printed.text));
  return Number(printed.gates);
}

/** Making the stream for standard output takes milliseconds, and only a full pipe needs it. */
async function print(bytes: Buffer): Promise<void> {
  let written = 0;
  try {
    written = process.platform === 'win32' ? 0 : writeSync(1, bytes);
  } catch {
    // The stream below waits for a full pipe, and ignores a closed one.
  }
  if (written < bytes.length)
    await new Promise((done) => process.stdout.on('error', done).write(bytes.subarray(written), done));
}
