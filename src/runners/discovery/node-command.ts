// Reads a Node command line. Node itself says which of its options exist and which take a value.
import { spawnSync } from 'node:child_process';
import { LOADS_CODE } from '../shared/node-options.ts';

/** One option as it is written: a single word, or its name and its value. */
export type NodeOption = [word: string, value?: string];

export interface NodeCommand {
  /** Whether it has `--test`. */
  runsTests: boolean;
  /** The options of Node's test runner. */
  testOptions: NodeOption[];
  nodeOptions: NodeOption[];
  /** The script and its arguments, or the test patterns. */
  rest: string[];
}

/** Splits the words after `node` into test options, other options and the rest. */
export function readNodeCommand(words: string[]): NodeCommand {
  const command: NodeCommand = { runsTests: false, testOptions: [], nodeOptions: [], rest: [...words] };
  while (command.rest[0]?.startsWith('-')) {
    const [name = '', next] = command.rest;
    command.rest.shift();
    if (name === '--') break;
    if (name === '--test') {
      command.runsTests = true;
      continue;
    }
    const hasValue = next !== undefined && !next.startsWith('-') && takesValue(name);
    if (hasValue) command.rest.shift();
    const options = /^--(?:no-)?(?:experimental-)?test[-_]/.test(name)
      ? command.testOptions
      : command.nodeOptions;
    options.push(hasValue ? [name, next] : [name]);
  }
  return command;
}

export function wordsOf(options: readonly NodeOption[]): string[] {
  return options.flat().filter((word) => word !== undefined);
}

const complaints = new Map<string, string | undefined>();

/** Why this version of Node rejects these options, if it does. With `--version`, Node checks them and runs nothing. */
export function nodeComplaintAbout(words: readonly string[]): string | undefined {
  const key = JSON.stringify(words);
  if (!complaints.has(key)) {
    const env = { ...process.env, NODE_OPTIONS: '' };
    const { status, stderr, error } = spawnSync(process.execPath, ['--version', ...words], {
      env,
      encoding: 'utf8',
      windowsHide: true,
    });
    if (error) throw error;
    complaints.set(
      key,
      status === 0
        ? undefined
        : stderr
            .split('\n')[0]
            ?.replace(/^.*?node(?:\.exe)?: /i, '')
            .trim(),
    );
  }
  return complaints.get(key);
}

function takesValue(name: string): boolean {
  if (name.includes('=')) return false;
  // The commonest options are known, which spares most projects a process.
  return LOADS_CODE.test(name) || (nodeComplaintAbout([name])?.endsWith('requires an argument') ?? false);
}
