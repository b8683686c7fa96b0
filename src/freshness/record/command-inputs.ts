// What a program that a test started depends on, beyond what it reported itself.
import { join, posix, resolve } from 'node:path';
import type { Observation } from '../../model/inputs.ts';
import type { Seen } from '../../model/record.ts';
import { isUnder, rootRelative, staysInside } from '../../project/paths.ts';
import { allNodeOptions, READS_FILE, valuesOf } from '../../runners/shared/node-options.ts';
import { simpleCommands } from '../../runners/discovery/shell-line.ts';
import { repositoryTopOf } from '../check/git-state.ts';
import { isShell, shellLineIn } from '../../model/shell-command.ts';

type Command = Extract<Observation, { kind: 'command' }>;

/** Where a run took place. `workspace` and `top`, the top of the repository, are root-relative. */
export interface RunPlace {
  root: string;
  workspace: string;
  top: string;
}

const NODE = /^node(?:js|\.exe)?$/;
/** Programs that are known to start no other. Any program that is not among them may ask git. */
const STARTS_NOTHING =
  /^(?:cat|cd|chmod|cmp|cp|cut|diff|echo|esbuild|exit|false|grep|head|ln|ls|mkdir|mv|printenv|printf|pwd|rm|sleep|sort|tail|test|touch|tr|true|uname|uniq|wc)(?:\.exe)?$/;

/**
 * Lists the inputs of a program that a test started. Node reports what it reads, except the files
 * that its options name. Any other program is assumed to read every file.
 */
export function inputsOfCommand(command: Command, place: RunPlace): Seen[] {
  const { words: given, untraced = false, folder = place.workspace } = command;
  const line = lineOf(given);
  const words = line === undefined ? given : allNodeOptions(line.replaceAll("'", '"'), []);
  const named = (file: string): string => rootRelative(place.root, resolve(place.root, folder, file));
  const inputs = valuesOf(words, READS_FILE).map((file): Seen => ({
    kind: 'file',
    key: named(file),
    widened: 'loaded-elsewhere',
  }));
  if (folder !== place.workspace) inputs.push({ kind: 'entry', key: folder });

  // With `--run`, Node starts a script of the manifest in a shell.
  const reports = ([program, ...rest]: readonly string[]): boolean =>
    !untraced && NODE.test(programOf(program)) && !rest.some((word) => /^--run(?:=|$)/.test(word));
  if (command.reports) return inputs;
  if (reports(words) && !/[|;&<>$`*?%^\n]/.test(line ?? '')) return inputs;

  inputs.push({ kind: 'tree', key: '.', widened: 'unrecorded-process' });
  const [program = ''] = words;
  // The `nonInputs` setting trims the guess above, and must not hide the program itself.
  if (/[\\/]/.test(program) && staysInside(named(program)))
    inputs.push(
      { kind: 'file', key: named(program) },
      { kind: 'status', key: named(program), member: 'mode' },
    );
  const commands = line === undefined ? [given] : simpleCommands(line);
  const isKnown = (one: readonly string[]): boolean => reports(one) || STARTS_NOTHING.test(programOf(one[0]));
  const mayAskGit = commands.length === 0 || !commands.every(isKnown) || /`|\$\(/.test(line ?? '');
  return mayAskGit ? [...inputs, ...repositoriesOf(given, folder, place)] : inputs;
}

/**
 * The repositories that a program may ask git about. There are none if it runs outside the
 * project's repository and no argument points into it.
 */
function repositoriesOf(words: readonly string[], folder: string, { root, top }: RunPlace): Seen[] {
  const [topPath, path] = [resolve(root, top), join(root, folder)];
  const isInside = isUnder('.', rootRelative(topPath, path));
  if (!isInside && !words.some((word) => word.includes(topPath) || word.includes('..'))) return [];
  const nearest = isInside ? repositoryTopOf(path) : undefined;
  return [...new Set([top, nearest ? rootRelative(root, nearest) : top])].map((key) => ({
    kind: 'git',
    key,
    widened: 'unrecorded-process',
  }));
}

/** The line of a command that a shell runs. */
function lineOf(words: readonly string[]): string | undefined {
  if (!isShell(programOf(words[0]))) return words.length === 1 ? words[0] : undefined;
  return shellLineIn(words);
}

function programOf(word = ''): string {
  return posix.basename(word.replaceAll('\\', '/').replaceAll(/["']/g, ''));
}
