// Decides which shell a package manager would give a script's line to, and reads the line as that shell would.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { variableIn } from '../../process/variables.ts';
import { textOf } from '../../project/files.ts';
import { cmdCommands } from './cmd-line.ts';
import { parseCommands, type ParsedCommand } from './shell-line.ts';

export type Shell = 'sh' | 'cmd';

/** Each of these begins a command that only one of the two shells can run. */
const ONLY_CMD = /(?:^|[&|(])\s*@?(?:SET|Set)\s+"?\w+=/;
const ONLY_SH = /(?:^|&&|\|\|)\s*(?:export\s+)?[A-Za-z_]\w*=/;
/** Any operator but `&&` lets sh get past a `SET`, as in `export A=1 || SET A=1 && jest`. */
const GOES_ON_IN_SH = /[|;]|(?<![&>])&(?!&)/;

/** Yarn 2 and later, and Bun, have an sh of their own on every system. */
const OWN_SHELL_FILES = ['.yarnrc.yml', 'bun.lock', 'bun.lockb'];
const SETTINGS_FILES = ['.npmrc', '.yarnrc', 'pnpm-workspace.yaml'];
const SCRIPT_SHELL = /^\s*script-?shell\b[\s=:]*(.*)/im;
const SHELL_EMULATOR = /^\s*shell-?emulator[\s=:]*true/im;

/** The scripts of one manifest, as they were read at one time. */
export interface PackageScripts {
  folder: string;
  scripts: ReadonlyMap<string, string>;
}

/** By the scripts, so that the settings are read once with each reading of the manifest. */
const chosenShells = new WeakMap<object, Shell>();

export function shellOf(
  line: string,
  { folder, scripts }: PackageScripts,
  platform = process.platform,
): Shell {
  if (ONLY_CMD.test(line))
    return platform !== 'win32' && GOES_ON_IN_SH.test(line.replace(/"[^"]*"/g, '')) ? 'sh' : 'cmd';
  if (platform !== 'win32' || ONLY_SH.test(line)) return 'sh';
  const shell = chosenShells.get(scripts) ?? chosenShell(folder);
  chosenShells.set(scripts, shell);
  return shell;
}

/** The commands of a line, in order. Only cmd asks `valueOf`, since it puts in its variables before it runs any command. */
export function commandsOf(
  line: string,
  shell: Shell,
  valueOf: (name: string) => string | undefined,
): ParsedCommand[] {
  return shell === 'cmd' ? cmdCommands(line, valueOf) : parseCommands(line);
}

/** On Windows, scripts go to cmd unless the package manager is told otherwise. */
function chosenShell(folder: string): Shell {
  const folders = foldersFrom(folder);
  if (folders.some((one) => OWN_SHELL_FILES.some((name) => existsSync(join(one, name))))) return 'sh';
  const settings = [...folders, homedir()]
    .flatMap((one) => SETTINGS_FILES.map((name) => textOf(join(one, name))))
    .join('\n');
  if (SHELL_EMULATOR.test(settings)) return 'sh';
  const program = variableIn(process.env, 'npm_config_script_shell') || SCRIPT_SHELL.exec(settings)?.[1];
  return !program || /\bcmd\b/i.test(program) ? 'cmd' : 'sh';
}

/** The folder and those above it, up to the top of its repository. */
function foldersFrom(folder: string): string[] {
  const isLast = dirname(folder) === folder || existsSync(join(folder, '.git'));
  return [folder, ...(isLast ? [] : foldersFrom(dirname(folder)))];
}
