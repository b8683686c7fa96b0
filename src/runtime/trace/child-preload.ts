// Decides whether a child can be given the tracing preload without its noticing.
import nodePath from 'node:path';
import { readBytes } from '../../project/digests.ts';
import { pathOf } from '../../project/paths.ts';
import { withRealFiles } from '../real-files.ts';

/** A program that is about to be started. */
export interface ChildStart {
  /** The program and its arguments, or one line for a shell. */
  words: string[];
  /** Absolute. */
  folder: string;
  /** Each as `NAME=value`. */
  variables: string[];
}

const NODE_OPTIONS = 'NODE_OPTIONS=';

/** Under these, Node refuses to load a file that the command does not allow. */
const RESTRICTS_LOADING =
  /(?:^|[\s"'=])--(?:permission|experimental-permission|experimental-policy)(?![\w-])/;
const NODE_PROGRAM = /(?:^|[\\/])node(?:\.exe)?$/;
const ENV_FILE = /--env-file(?:-if-exists)?[= ](?:"([^"]*)"|'([^']*)'|(\S+))/g;

// The variables themselves, not the stand-in that records who reads them.
const { env } = process;
// oxlint-disable-next-line typescript/unbound-method -- it does not use `this`
const { resolve } = nodePath;

/** A child with exact variables gets the preload only for a variant, and only if it is Node, which hides it again. */
export function takesPreload(start: ChildStart, hasVariant: boolean): boolean {
  const isNeeded = hasVariant && NODE_PROGRAM.test(start.words[0] ?? '');
  return (isNeeded || !hasExactVariables(start)) && acceptsPreload(start);
}

/** Whether Node would load a file that `NODE_OPTIONS` names, and behave as it does without that variable. */
export function acceptsPreload(start: ChildStart): boolean {
  const options = start.variables.find((pair) => pair.startsWith(NODE_OPTIONS));
  return (
    !RESTRICTS_LOADING.test(`${start.words.join(' ')} ${options ?? ''}`) &&
    (options !== undefined || !takesOptionsFromFile(start))
  );
}

/** The folder that the `cwd` option of `child_process` names. */
export function folderOf(cwd: unknown): string {
  return pathOf(cwd || '.') ?? '';
}

/** A caller that hands on this process's variables may add and drop a few. One that hands on under half has chosen each. */
function hasExactVariables({ variables }: ChildStart): boolean {
  const handedOn = variables.filter((pair) => pair.slice(0, pair.indexOf('=', 1)) in env);
  return handedOn.length * 2 < Object.keys(env).length;
}

/** The variable would win over the `NODE_OPTIONS` of an env file. */
function takesOptionsFromFile({ words, folder }: ChildStart): boolean {
  return [...words.join(' ').matchAll(ENV_FILE)].some(([, ...spellings]) => {
    try {
      return withRealFiles(() => readBytes(resolve(folder, spellings.join('')))).includes('NODE_OPTIONS');
    } catch {
      // Node reports a file that is missing.
      return false;
    }
  });
}
