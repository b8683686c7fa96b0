// Decides where each report goes and in which format, and writes it.
import { accessSync, constants, existsSync, promises as fs, statSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import type { Refused } from '../commands/shared/answer.ts';
import { Refusal } from '../model/refusal.ts';
import { errorCode } from '../project/json/mistake.ts';
import { reportFormatNamed, type ReportFormatName } from '../report/formats/index.ts';
import { refusalText } from '../report/terminal/refusal.ts';
import { PLAIN, styleFor, type Style } from '../report/terminal/style.ts';
import type { Reply } from './command.ts';
import { EXTENSIONS, formatOfExtension, NEUTRAL_EXTENSIONS, type Format } from './formats.ts';

export interface OutputFlags {
  json?: boolean;
  format?: Format;
  out?: string[];
}

export interface Output {
  stdout: Format;
  files: { path: string; format: Format }[];
}

/** An answer or a refusal, ready to be put into any format that was asked for. */
export interface Printable extends Pick<Reply, 'document' | 'text'> {
  further?(format: ReportFormatName): string | Promise<string> | undefined;
}

/** Whether a command line asks for JSON, even if the rest of the line is wrong. */
export function asksForJson(argv: string[]): boolean {
  const flags = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  return flags.some(
    (word, index) =>
      word === '--json' || word === '--format=json' || (word === '--format' && flags[index + 1] === 'json'),
  );
}

/** Where the report goes. Throws a `Refusal` now, before the work, if a format or a file cannot be used. */
export function outputOf(
  { json, format, out = [] }: OutputFlags,
  command: string,
  offered: Format[],
): Output {
  const files = out.map((file) => ({ path: resolve(file), format: formatOfFile(file, { json, format }) }));
  const goesToFile = files.some((file) => file.format === format);
  if (json && (format ?? 'json') !== 'json' && !goesToFile)
    throw new Refusal('usage', `--json and --format ${format} contradict each other.`, 'Give one of them.');
  // When the chosen format goes to a file, print text instead, because HTML or CSV would flood the
  // terminal.
  const stdout = json || format === 'json' ? 'json' : goesToFile ? 'text' : (format ?? 'text');
  const wanted: Format[] = [stdout, ...files.map((file) => file.format)];
  const lacking = wanted.find((one) => !offered.includes(one));
  if (lacking)
    throw new Refusal(
      'usage',
      `\`${command}\` has no ${lacking} report.`,
      `Choose from ${offered.join(', ')}.`,
    );
  for (const { path } of files) checkWritable(path);
  return { stdout, files };
}

/** Whether any format that was asked for has this need. */
export function anyFormat({ stdout, files }: Output, need: 'needsAllTests' | 'needsExecutedLines'): boolean {
  return [stdout, ...files.map(({ format }) => format)].some((name) => reportFormatNamed(name)?.[need]);
}

/**
 * Prints a refusal, and also writes it to each output file so that an earlier report is not
 * mistaken for this run's.
 */
export async function reportRefusal(output: Output, document: Refused): Promise<void> {
  const printable: Printable = {
    document,
    text: (style) => refusalText(document, style),
    further: (format) => reportFormatNamed(format)?.renderRefusal(document),
  };
  const onStdout = output.stdout === 'json' || reportFormatNamed(output.stdout)?.refusesOnStdout;
  await Promise.allSettled([
    writeFiles(output, printable),
    onStdout ? print(process.stdout, output.stdout, printable) : print(process.stderr, 'text', printable),
  ]);
}

export async function writeFiles({ files }: Output, printable: Printable): Promise<void> {
  for (const { path, format } of files) {
    const text = await render(printable, format, PLAIN);
    try {
      await fs.mkdir(dirname(path), { recursive: true });
      await fs.writeFile(path, text);
    } catch (error) {
      throw cannotWrite(path, errorCode(error));
    }
  }
}

export async function print(stream: NodeJS.WriteStream, format: Format, printable: Printable): Promise<void> {
  await write(stream, await render(printable, format, styleFor(stream)));
}

function formatOfFile(file: string, { json, format }: OutputFlags): Format {
  const extension = extname(file).toLowerCase();
  const plain = json && extension === '' ? 'json' : 'text';
  const named = formatOfExtension(extension, format);
  const chosen = named ?? format ?? (NEUTRAL_EXTENSIONS.includes(extension) ? plain : undefined);
  if (chosen) return chosen;
  throw new Refusal(
    'usage',
    `The extension of ${file} names no format.`,
    `Use ${[...EXTENSIONS, '.txt'].join(', ')}, or add --format.`,
  );
}

/**
 * Resolves once the text has left the process. A closed pipe, as `head` leaves, is not an error.
 */
function write(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((done, fail) => {
    stream.write(text, (error) => {
      if (!error || errorCode(error) === 'EPIPE') done();
      else fail(cannotWrite('the output', errorCode(error)));
    });
  });
}

async function render(printable: Printable, format: Format, style: Style): Promise<string> {
  if (format === 'json') return `${JSON.stringify(printable.document, null, 2)}\n`;
  const report =
    format === 'text' ? printable.text(style).trimEnd() : ((await printable.further?.(format)) ?? '');
  return report === '' || report.endsWith('\n') ? report : `${report}\n`;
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
