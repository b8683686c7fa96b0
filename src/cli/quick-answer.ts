import { writeSync } from 'node:fs';
import { Client } from '../daemon/socket/client.ts';
import type { Method } from '../daemon/socket/methods.ts';
import { findRoot } from '../project/root.ts';
import { PLAIN, styleFor } from '../report/terminal/style.ts';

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

/** The request that `daemon.ts` adds for the command line. */
type PrintMethods = { print: Method<PrintRequest, Printed> };

/**
 * Asks the daemon for the finished output of a simple query, which is quicker than loading the rest
 * of Redproof. Returns the exit code, or undefined if the full command line must handle the query.
 */
export async function answerQuickly([command = '', ...words]: string[]): Promise<number | undefined> {
  const paths = words.filter((word) => word !== '--json');
  const isSimple = { summary: paths.length === 0, status: paths.length > 0, wait: true, changes: true }[
    command
  ];
  if (isSimple !== true || paths.some((word) => word.startsWith('-'))) return undefined;
  const json = paths.length < words.length;
  const cwd = process.cwd();
  let printed: Printed | undefined;
  let client: Client<PrintMethods> | undefined;
  try {
    client = await Client.connect<PrintMethods>(findRoot(cwd));
    const colour = !json && styleFor(process.stdout) !== PLAIN;
    printed = await client?.ask('print', {
      command,
      cwd,
      paths,
      json,
      colour,
    });
  } catch {
    return undefined;
  } finally {
    client?.close();
  }
  if (!printed) return undefined;
  await print(Buffer.from(printed.text));
  return Number(printed.gates);
}

/**
 * Writes directly where possible, because creating `process.stdout` takes milliseconds and only a
 * full pipe needs it.
 */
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
