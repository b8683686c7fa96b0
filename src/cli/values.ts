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
    .option('--limit <n>', `list at most this many (default and maximum: ${most})`, integer)
    .option('--offset <n>', 'skip this many', integer);
}

export function sharded(command: Command): Command {
  return command.option('--shard <k/n>', 'do only part K of N; `merge` joins the --out files');
}

export function seconds(value: string): number {
  if (!/^\d+(?:\.\d+)?$/.test(value)) throw new InvalidArgumentError('Give a number of seconds.');
  return Number(value);
}

/** Adds `--min-score`, whose value becomes a share from 0 to 1. */
export function scored(command: Command): Command {
  return command.option(
    '--min-score <percent>',
    'exit with 1 if the tests notice a smaller share of the decided mutants',
    share,
  );
}

/** Reads a percentage. A number up to 1 without `%` is a share, as the score in JSON is. */
function share(value: string): number {
  const number = /^\d+(?:\.\d+)?%?$/.test(value) ? Number.parseFloat(value) : Number.NaN;
  if (!(number <= 100)) throw new InvalidArgumentError('Give a percentage from 0 to 100.');
  return number <= 1 && !value.endsWith('%') ? number : number / 100;
}
