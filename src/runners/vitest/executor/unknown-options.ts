import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { importFrom } from '../worker/internals.ts';

interface Cli {
  parse(argv: string[], options: { run: false }): unknown;
  matchedCommand?: { checkUnknownOptions(): void };
}

/**
 * Throws as the `vitest` command does for an option that it lacks. Its public parser accepts any option,
 * and would take the next word for its value. An install whose command line is laid out otherwise is not asked.
 */
export async function rejectUnknownOptions(install: string, args: readonly string[]): Promise<void> {
  if (!args.some((word) => word.startsWith('-'))) return;
  const chunk = readdirSync(join(install, 'dist', 'chunks')).find((name) => /^cac\..*js$/.test(name));
  const exported = chunk ? await importFrom<Record<string, unknown>>(install, join('chunks', chunk)) : {};
  const create = Object.values<unknown>(exported).find(
    (value): value is () => Cli => typeof value === 'function' && value.name === 'createCLI',
  );
  const cli = create?.();
  cli?.parse(['node', 'vitest', ...args], { run: false });
  cli?.matchedCommand?.checkUnknownOptions();
}
