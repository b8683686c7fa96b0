import type { Launch } from '../../model/workspace.ts';
import { readNodeCommand } from '../node-command.ts';

/** The options of `node --test` that a test process gets too. The rest report, rerun, reorder or write. */
const PASSED_ON =
  /^--(?:test-(?:name-pattern|skip-pattern|only|force-exit)|experimental-test-(?:module-mocks|snapshots))$/;
const NEVER_ENDS = /^--(?:watch|inspect)/;

export const NODE_MAJOR = Number.parseInt(process.versions.node, 10);

/** What a launch asks of `node --test`. */
export interface Arguments {
  /** Files, folders and globs. None means Node's own choice. */
  paths: string[];
  /** For each test process. */
  nodeOptions: string[];
  /** The most files at once. */
  concurrency: number;
  /** Before Node 24, `--test-timeout` limits a whole file. */
  fileTimeoutMs?: number;
  /** An option that Redproof cannot honour. */
  unsupported?: string;
}

export function readArguments({ args, nodeOptions }: Launch): Arguments {
  const { testOptions, rest } = readNodeCommand(args);
  const options = pairsOf(testOptions);
  const valueOf = (name: string): string | undefined =>
    options.findLast(([given]) => given.replace('experimental-', '') === name)?.[1];
  const timeout = Number(valueOf('--test-timeout')) || undefined;
  const passed = options
    .filter(([name]) => PASSED_ON.test(name) || (name === '--test-timeout' && NODE_MAJOR >= 24))
    .map(([name, value]) => (value === undefined ? name : `${name}=${value}`));
  return {
    paths: rest.filter((word) => !word.startsWith('-')),
    nodeOptions: [...nodeOptions.filter((word) => !NEVER_ENDS.test(word)), ...passed],
    concurrency: Math.max(0, Math.trunc(Number(valueOf('--test-concurrency')))) || Infinity,
    fileTimeoutMs: NODE_MAJOR < 24 ? timeout : undefined,
    unsupported:
      valueOf('--test-isolation') === 'none'
        ? '--test-isolation=none'
        : valueOf('--test-global-setup') && '--test-global-setup',
  };
}

function pairsOf(words: string[]): [name: string, value: string | undefined][] {
  return words.flatMap((word, index): [string, string | undefined][] => {
    if (!word.startsWith('--')) return [];
    const [, name = word, value] = /^([^=]+)=([^]*)$/.exec(word) ?? [];
    const next = words[index + 1];
    return [[name, value ?? (next?.startsWith('--') ? undefined : next)]];
  });
}
