// Finds the programs that the tests of editors need.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const CONDA = 'micromamba create --prefix DIR --channel conda-forge nvim code-server';

/** The first of these names on the PATH. Throws an error that says how to get it. */
function programOf(names: string[], howToGet: string): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`These tests need ${names[0]}, which is not on the PATH. ${howToGet}`);
  return found;
}

export const neovim = (): string =>
  programOf(
    ['nvim', 'nvim.exe'],
    `Install Neovim 0.11 or later, or run \`${CONDA}\` and add DIR/bin to the end of the PATH.`,
  );

export const codeServer = (): string =>
  programOf(['code-server'], `Run \`${CONDA}\`, and add DIR/bin to the end of the PATH.`);

export const chromiumProgram = (): string =>
  programOf(['chromium', 'chromium-browser', 'google-chrome'], 'Install it with your package manager.');
