import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { comment, type CommentAnswer } from '../../commands/comment.ts';
import { Refusal } from '../../model/refusal.ts';
import { errorCode } from '../../project/json/mistake.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { integer } from '../values.ts';

const OUTCOMES: Record<CommentAnswer['outcome'], string> = {
  created: 'The comment was posted.',
  updated: 'The comment was brought up to date.',
  unchanged: 'The comment was up to date.',
  'nothing-to-say': 'The report is empty, so no comment was posted.',
  'read-only':
    'No comment was posted, because the token may not write. That is usual for a pull request from a fork.',
};

export function define(command: Command): void {
  command
    .argument('<file>', 'a Markdown report')
    .option('--key <text>', 'keep a comment of its own for this key, as for each job of a matrix')
    .option(
      '--pull-request <n>',
      'the pull request to comment on (default: that of the workflow’s event)',
      integer,
    );
}

export async function run(command: Command, { options: { signal } }: SharedOptions): Promise<Reply> {
  const [file = ''] = command.args;
  const body = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new Refusal(
      'unknown-path',
      `${file} cannot be read (${errorCode(error)}).`,
      'Write it with --out FILE.md first.',
    );
  });
  const document = await comment({ ...command.opts<{ pullRequest?: number; key?: string }>(), body, signal });
  return { document, text: () => OUTCOMES[document.outcome], gates: false };
}
