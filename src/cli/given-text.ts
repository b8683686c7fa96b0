// Reads a file that the command line names.
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { Refusal } from '../model/refusal.ts';
import { errorCode } from '../project/json/mistake.ts';
import { savedText } from '../project/json/saved-text.ts';

/** `-` is standard input. Throws a `Refusal`. */
export async function givenText(file: string): Promise<{ name: string; text: string }> {
  const name = file === '-' ? 'standard input' : file;
  try {
    return { name, text: savedText(name, await (file === '-' ? buffer(process.stdin) : readFile(file))) };
  } catch (error) {
    throw new Refusal(
      'unknown-path',
      `${name} cannot be read (${errorCode(error)}).`,
      'Name a text file, or - for standard input.',
    );
  }
}
