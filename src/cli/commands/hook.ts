import { text } from 'node:stream/consumers';
import { Argument, type Command } from 'commander';
import { claudeCodeHook } from '../../agents/hook.ts';
import type { Reply, SharedOptions } from '../command.ts';

export function define(command: Command): void {
  command
    .addArgument(
      new Argument('<agent>', 'the agent that sends its event on standard input').choices(['claude-code']),
    )
    .option(
      '--gate',
      'at Stop, block while tests fail or are not current, a named defect is not detected, or `check` has a finding of --fail-on',
    );
}

export async function run(command: Command, { options, failOn }: SharedOptions): Promise<Reply> {
  const output = await claudeCodeHook(text(process.stdin), {
    ...options,
    failOn,
    ...command.opts<{ gate?: true }>(),
  });
  return { document: output ?? {}, text: () => (output ? JSON.stringify(output) : ''), gates: false };
}
