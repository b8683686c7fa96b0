#!/usr/bin/env node
// The `redproof` program. It is built as CommonJS, because Node starts that sooner than an ES
// module.
import { pathToFileURL } from 'node:url';
import { entryPath } from '../process/entry.ts';
import { answerQuickly } from './quick-answer.ts';

void answerQuickly(process.argv.slice(2)).then((exit) =>
  exit === undefined ? import(pathToFileURL(entryPath('cli.js')).href) : process.exit(exit),
);
