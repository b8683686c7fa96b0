#!/usr/bin/env node
// The `redproof` program. It is built as CommonJS, because Node starts that sooner than an ES
// module.
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { entryPath } from '../process/entry.ts';
import { answerQuickly } from './quick-answer.ts';

void answerQuickly(process.argv.slice(2)).then((exit) =>
  exit === undefined ? loadCommandLine() : process.exit(exit),
);

async function loadCommandLine(): Promise<void> {
  const entry = entryPath('cli.js');
  const { lastingCache } = await import('../process/user-cache.ts');
  const { useCompileCache } = await import('../runtime/compile-cache.ts');
  useCompileCache(lastingCache('compiled', dirname(entry)) ?? '');
  await import(pathToFileURL(entry).href);
}
