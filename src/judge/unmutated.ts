// Notices when a test may have used a source file as it is on disk, in which case its pass proves nothing.
import { posix } from 'node:path';
import { isScript } from '../model/endings.ts';
import type { InputRecord, Observation } from '../model/inputs.ts';
import { isShell } from '../model/shell-command.ts';

type Command = Extract<Observation, { kind: 'command' }>;

/** Such a script may start Node in a way that keeps it from reporting. */
const SHELL_SCRIPT = /\.(?:(?:ba|z)?sh|cmd|bat|ps1)$/;
const INSTALLED = /(?:^|\/)node_modules\//;
/** Programs that find source code by themselves, where their command line names none. */
const FINDS_SOURCE = /^(?:node|bunx?|deno|esbuild|swc|workerd|qjs)(?:\.exe)?$/;

/** Whether a run may have used the file's text on disk, which a mutation in memory does not change. */
export function usedUnmutated(file: string, inputs: InputRecord): boolean {
  if (inputs.elsewhere.includes(file) || inputs.files.includes(file)) return true;
  if (inputs.commands.length === 0) return false;
  const hasReports = inputs.observations.some((seen) => seen.kind === 'reporter' && seen.names.length > 0);
  return unreportedCommands(inputs).some(
    (command) =>
      mayRead(command, file) || (!hasReports && command.words.some((word) => SHELL_SCRIPT.test(word))),
  );
}

/** The commands of a run that did not report what they read. A reporting Node child gives its command line. */
function unreportedCommands({ observations }: InputRecord): Command[] {
  const reported = new Set(observations.flatMap((seen) => (seen.kind === 'reporter' ? seen.names : [])));
  const hasReported = ({ words }: Command): boolean => {
    const [program = '', ...rest] = words.map((word) => posix.basename(word));
    // A command with options of its own for Node has dropped the preload, whatever others of its name reported.
    if (words.includes('NODE_OPTIONS')) return false;
    if (reported.has(program)) return true;
    // A wrapper, such as a package manager's shell script, hands its script on to Node.
    return !FINDS_SOURCE.test(program) && rest.some((name) => isScript(name) && reported.has(name));
  };
  return observations.flatMap((seen) =>
    seen.kind === 'command' && seen.by !== 'shared'
      ? commandsIn(seen).filter((command) => seen.untraced || !hasReported(command))
      : [],
  );
}

/** A program is in doubt if it names the file or a folder above it, or a script of the project that may import it, or is a tool for JavaScript. */
function mayRead({ words, folder = '.' }: Command, file: string): boolean {
  const isInProject = !/^\.\.(?:\/|$)/.test(folder);
  const names = [...file.split('/'), ...(folder === '.' ? ['.'] : [])];
  const suggestsSourceUse = (name: string): boolean =>
    names.includes(name) || (isInProject && isScript(name)) || FINDS_SOURCE.test(name);
  return INSTALLED.test(words[0] ?? '') || words.some((word) => suggestsSourceUse(posix.basename(word)));
}

/** A shell's whole command line is one argument, and may hold several commands. */
function commandsIn(command: Command): Command[] {
  const [program = '', ...rest] = command.words.map((word) => word.replaceAll('\\', '/'));
  if (rest.length > 0 && !isShell(posix.basename(program)))
    return [{ ...command, words: [program, ...wordsOf(rest.join(' '))] }];
  const lines = [program, ...rest].flatMap((word) => word.split(/[;|&\n]+/));
  return lines.map((line) => ({ ...command, words: wordsOf(line) }));
}

function wordsOf(text: string): string[] {
  return text.split(/[\s"'=;|&<>()]+/).filter(Boolean);
}
