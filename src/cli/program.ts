// Lists the commands and the shared flags, and parses a command line.
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { Refusal } from '../model/refusal.ts';
import { FAIL_ON_FINDINGS, type FailOnFinding } from '../commands/shared/fail-on.ts';
import type { CommandModule } from './command.ts';
import { FORMATS } from './formats.ts';
import type { OutputFlags } from './output.ts';
import { commaList, integer } from './values.ts';

const COMMANDS: [name: string, summary: string, load: () => Promise<CommandModule>][] = [
  [
    'check',
    'run, prove, verify and mutate for the present change (the default)',
    () => import('./commands/check.ts'),
  ],
  ['run', 'run the test files whose results are not current', () => import('./commands/run.ts')],
  ['prove', 'prove that each named defect turns its test red', () => import('./commands/prove.ts')],
  ['verify', 'run the tests of a change on the code before it', () => import('./commands/verify.ts')],
  ['audit', 'verify a sample of past fixes', () => import('./commands/audit.ts')],
  ['mutate', 'generate mutants, and find those that no test notices', () => import('./commands/mutate.ts')],
  ['accept', 'make a mutant a named defect, or list it as equivalent', () => import('./commands/accept.ts')],
  ['summary', 'show the stored results and whether they are current', () => import('./commands/summary.ts')],
  [
    'status',
    'show the stored results of the tests that are under a path or depend on it',
    () => import('./commands/status.ts'),
  ],
  [
    'why',
    'say why a test file is stale, what an edit would rerun, or which tests execute a line',
    () => import('./commands/why.ts'),
  ],
  [
    'defects',
    'list the named defects, repair them, or find where more are needed',
    () => import('./commands/defects.ts'),
  ],
  ['start', 'start the daemon, which tests every save', () => import('./commands/start.ts')],
  ['stop', 'end the daemon', () => import('./commands/stop.ts')],
  ['wait', 'wait until the daemon has current results', () => import('./commands/wait.ts')],
  ['changes', 'ask the daemon what newly failed or recovered', () => import('./commands/changes.ts')],
  [
    'watch',
    'show results live, with keys, and start the daemon if need be',
    () => import('./commands/watch.ts'),
  ],
  ['merge', 'join the answers of shards', () => import('./commands/merge.ts')],
  ['report', 'write the HTML report of what is stored', () => import('./commands/report.ts')],
  ['comment', 'post a report as the one comment of a pull request', () => import('./commands/comment.ts')],
  ['doctor', 'say what can be measured here, and what to mend', () => import('./commands/doctor.ts')],
  ['init', 'set up the hook, the MCP server, a workflow and AGENTS.md', () => import('./commands/init.ts')],
  ['mcp', 'serve a coding agent over stdio', () => import('./commands/mcp.ts')],
  ['lsp', 'serve an editor as a language server', () => import('./commands/lsp.ts')],
  ['hook', 'tell a coding agent what newly fails', () => import('./commands/hook.ts')],
];

export interface SharedFlags extends OutputFlags {
  root?: string;
  stateDir?: string;
  workspace?: string;
  jobs?: number;
  timeout?: number;
  isolate?: boolean;
  failOn?: FailOnFinding[];
}

export type Request =
  | { kind: 'command'; command: Command; module: CommandModule; flags: SharedFlags }
  /** `--help` or `--version`. */
  | { kind: 'about'; text: string };

/** The command that a command line names, even if the rest of the line is wrong. */
export function commandIn(argv: string[]): string | null {
  return argv.find((word) => COMMANDS.some(([name]) => name === word)) ?? null;
}

/** Throws a `Refusal` with the code `usage` if the line is wrong. */
export async function readCommandLine(argv: string[]): Promise<Request> {
  let text = '';
  let request: Request | undefined;
  const program = sharedFlags(new Command('redproof'))
    .description('Tells whether your test results are still true, and proves that your tests can fail.')
    .version(manifest.version)
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (part) => (text += part), writeErr: (part) => (text += part) })
    .exitOverride();
  for (const [name, summary] of COMMANDS) program.command(name).description(summary);
  program.hook('preSubcommand', async (_program, command) => {
    const module = await COMMANDS.find(([name]) => name === command.name())?.[2]();
    module?.define?.(command);
    command.action(() => {
      request = module && { kind: 'command', command, module, flags: program.opts<SharedFlags>() };
    });
  });

  try {
    await program.parseAsync(withDefaultCommand(argv), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw wrongUsage(error, commandIn(argv));
  }
  return request ?? { kind: 'about', text };
}

/**
 * Adds `check` to a command line that has only flags. An unknown command is kept, so that it is
 * refused with a suggestion.
 */
function withDefaultCommand(argv: string[]): string[] {
  if (argv[0] === 'help') return [...argv.slice(1), '--help'];
  const { operands } = sharedFlags(new Command())
    .exitOverride()
    .configureOutput({ writeErr: () => undefined })
    .parseOptions(argv);
  const isBare =
    operands.length === 0 &&
    commandIn(argv) === null &&
    !argv.some((word) => /^(?:-h|--help|-V|--version)$/.test(word));
  return isBare ? ['check', ...argv] : argv;
}

function sharedFlags(program: Command): Command {
  return program
    .option('--json', 'print one JSON document')
    .addOption(new Option('--format <format>', 'the form of the report').choices(FORMATS))
    .option(
      '--out <file>',
      'also write the report to a file, in the format of its extension (repeatable)',
      (file: string, before: string[] | undefined) => [...(before ?? []), file],
    )
    .option('--root <dir>', 'the root of the project')
    .option('--state-dir <dir>', 'where state is kept (default: .redproof in the root)')
    .option('--workspace <name>', 'use only the workspace in this folder')
    .option('--jobs <n>', 'the most test processes at once (default: one per core)', integer)
    .option(
      '--timeout <ms>',
      'how long a test file may be silent before it is stopped (default: 180000)',
      integer,
    )
    .option('--isolate', 'use a new process for every run of changed code')
    .option('--fail-on <findings>', `also exit with 1 for: ${FAIL_ON_FINDINGS.join(', ')}`, findings);
}

function findings(value: string, before?: string[]): string[] {
  const named = commaList(value, before);
  if (named.every((name) => FAIL_ON_FINDINGS.some((finding) => finding === name))) return named;
  throw new InvalidArgumentError(`Allowed choices are ${FAIL_ON_FINDINGS.join(', ')}.`);
}

function wrongUsage({ message }: CommanderError, command: string | null): Refusal {
  const next = command
    ? `Run \`redproof ${command} --help\` to see its flags.`
    : `The commands are ${COMMANDS.map(([name]) => name).join(', ')}. Run \`redproof --help\` to see what each does.`;

  const cause = message
    .replace(/^error: (.)/, (_all, first: string) => first.toUpperCase())
    .replace(/\n\((.*)\)$/, '. $1');
  return new Refusal('usage', /[.?]$/.test(cause) ? cause : `${cause}.`, next);
}
