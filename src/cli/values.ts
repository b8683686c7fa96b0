import { InvalidArgumentError, type Command } from 'commander';
import { MAX_LISTED } from '../commands/shared/paging.ts';

/** Reads a flag's digits. The typed API checks the range. */
export function integer(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('Give a whole number.');
  return Number(value);
}

/** Reads `A,B`, and adds to what the same flag gave before. */
export function commaList(value: string, before: string[] = []): string[] {
  const items = value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
  if (items.length === 0) throw new InvalidArgumentError('Give one or more names, separated by commas.');
  return [...before, ...items];
}

/** Adds `--limit` and `--offset`, which page through the lists of an answer. */
export function paged(command: Command, most: number = MAX_LISTED): Command {
  return command
    .option('--limit <n>', `list at most this many (default and most: ${most})`, integer)
    .option('--offset <n>', 'skip this many', integer);
}

export function sharded(command: Command): Command {
  return command.option('--shard <k/n>', 'do only part K of N; `merge` joins the --out files');
}

export function seconds(value: string): number {
  if (!/^\d+(?:\.\d+)?$/.test(value)) throw new InvalidArgumentError('Give a number of seconds.');
  return Number(value);
}
