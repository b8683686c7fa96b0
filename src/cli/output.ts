import { accessSync, constants, existsSync, promises as fs, statSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { errorCode } from '../project/mistake.ts';
import { PLAIN, styleFor, type Style } from '../report/style.ts';
import type { Reply } from './command.ts';

export const FORMATS = ['text', 'json'] as const;

type Format = (typeof FORMATS)[number];

const EXTENSIONS: Record<string, Format> = { '.json': 'json', '.txt': 'text', '.log': 'text' };

export interface OutputFlags {
  json?: boolean;
  format?: Format;
  out?: string;
}

export interface Output {
  stdout: Format;
  file?: { path: string; format: Format };
}

/** Whether a line asks for JSON, even if the rest of it is wrong. */
export function asksForJson(argv: string[]): boolean {
  const flags = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  return flags.some(
    (word, index) =>
      word === '--json' || word === '--format=json' || (word === '--format' && flags[index + 1] === 'json'),
  );
}

/** Where the report goes. Throws a `Refusal` now, before the work, if `--out` cannot be used. */
export function outputOf({ json, format, out }: OutputFlags): Output {
  const stdout = json ? 'json' : (format ?? 'text');
  if (out === undefined) {
    if (stdout === (format ?? stdout)) return { stdout };
    throw new Refusal('usage', `--json and --format ${format} contradict each other.`, 'Give one of them.');
  }
  const chosen = format ?? (extname(out) === '' ? stdout : EXTENSIONS[extname(out).toLowerCase()]);
  if (!chosen) {
    throw new Refusal(
      'usage',
      `The extension of ${out} names no format.`,
      `Use ${Object.keys(EXTENSIONS).join(', ')}, or add --format.`,
    );
  }
  checkWritable(resolve(out));
  return { stdout, file: { path: resolve(out), format: chosen } };
}

export async function writeFile({ file }: Output, reply: Reply): Promise<void> {
  if (!file) return;
  try {
    await fs.mkdir(dirname(file.path), { recursive: true });
    await fs.writeFile(file.path, render(reply, file.format, PLAIN));
  } catch (error) {
    throw cannotWrite(file.path, errorCode(error));
  }
}

export function print(stream: NodeJS.WriteStream, format: Format, reply: Reply): Promise<void> {
  return write(stream, render(reply, format, styleFor(stream)));
}

/** Resolves once the text has left the process. A reader that has gone, as `head` does, is no fault. */
function write(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((done, fail) => {
    stream.write(text, (error) => {
      if (!error || errorCode(error) === 'EPIPE') done();
      else fail(cannotWrite('the output', errorCode(error)));
    });
  });
}

function render(reply: Reply, format: Format, style: Style): string {
  return `${format === 'json' ? JSON.stringify(reply.document, null, 2) : reply.text(style).trimEnd()}\n`;
}

function checkWritable(path: string): void {
  let nearest = path;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  try {
    accessSync(nearest, constants.W_OK);
  } catch (error) {
    throw cannotWrite(path, errorCode(error));
  }
  if (statSync(nearest).isDirectory() === (nearest === path))
    throw cannotWrite(path, nearest === path ? 'EISDIR' : 'ENOTDIR');
}

function cannotWrite(target: string, code: string): Refusal {
  return new Refusal(
    'cannot-write',
    `The report cannot be written to ${target} (${code}).`,
    'Send it to a file that you may write, on a disk with room.',
  );
}
