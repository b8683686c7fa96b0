import type { Launch } from '../../model/workspace.ts';
import { nodeComplaintAbout, readNodeCommand, wordsOf, type NodeOption } from '../discovery/node-command.ts';

/** The options of `node --test` that a test process gets too. */
const PASSED_ON =
  /^--(?:test-(?:name-pattern|skip-pattern|only|force-exit)|experimental-test-(?:module-mocks|snapshots))$/;
/** Those that `readArguments` reads itself. */
const READ = /^--(?:experimental-)?test-(?:concurrency|timeout|isolation|global-setup)$/;
/** Those that only report, write, reorder, or choose among files by a shard or an earlier run. */
const DROPPED =
  /^--(?:experimental-)?test-(?:reporter(?:-destination)?|coverage(?:-\w+)?|update-snapshots|randomize|random-seed|shard|rerun-failures)$/;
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
  /** The options that have all files run in one process. Empty unless the launch asks for that. */
  sharing: string[];
  /** As the script spells it. */
  globalSetup?: string;
  hasThresholds: boolean;
}

export function readArguments({ args, nodeOptions }: Launch): Arguments {
  const { testOptions, rest } = readNodeCommand(args);
  const options = testOptions.map(pairOf);
  const valueOf = (name: string): string | undefined =>
    options.findLast(([given]) => given.replace('experimental-', '') === name)?.[1];
  const timeout = Number(valueOf('--test-timeout')) || undefined;
  const passed = options
    .filter(([name]) => PASSED_ON.test(name) || (name === '--test-timeout' && NODE_MAJOR >= 24))
    .map(([name, value]) => (value === undefined ? name : `${name}=${value}`));
  return {
    paths: rest.filter((word) => !word.startsWith('-')),
    nodeOptions: [...withoutEndless(nodeOptions), ...passed],
    concurrency: Math.max(0, Math.trunc(Number(valueOf('--test-concurrency')))) || Infinity,
    fileTimeoutMs: NODE_MAJOR < 24 ? timeout : undefined,
    sharing:
      valueOf('--test-isolation') === 'none'
        ? options.flatMap(([name, value]) =>
            name.endsWith('-test-isolation') ? ['--test', `${name}=${value}`] : [],
          )
        : [],
    globalSetup: valueOf('--test-global-setup'),
    hasThresholds: options.some(([name]) => /^--test-coverage-(?:lines|branches|functions)$/.test(name)),
  };
}

/** Why a launch cannot be followed: Node rejects one of its test options, or Redproof does not know what one does. */
export function unknownOptionIn({ args }: Launch): string | undefined {
  const { testOptions } = readNodeCommand(args);
  if (testOptions.length === 0) return undefined;
  const complaint = nodeComplaintAbout(wordsOf(testOptions));
  if (complaint !== undefined)
    return `has an option that Node ${process.versions.node} rejects (${complaint})`;
  const unknown = testOptions
    .map((option) => pairOf(option)[0])
    .find((name) => ![PASSED_ON, READ, DROPPED].some((known) => known.test(name)));
  return (
    unknown && `has the option ${unknown}, which Redproof does not know and cannot hand to a test process`
  );
}

function withoutEndless(words: string[]): string[] {
  if (!words.some((word) => NEVER_ENDS.test(word))) return words;
  return wordsOf(readNodeCommand(words).nodeOptions.filter(([word]) => !NEVER_ENDS.test(word)));
}

/** Node reads `_` in the name of an option as `-`. */
function pairOf([word, next]: NodeOption): [name: string, value: string | undefined] {
  const [, name = word, value = next] = /^([^=]+)=([^]*)$/.exec(word) ?? [];
  return [name.replaceAll('_', '-'), value];
}
