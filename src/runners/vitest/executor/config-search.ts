import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { callers } from '../../../runtime/callers.ts';
import { intercept, type Interceptor } from '../../../runtime/intercept.ts';
import type { ExecutorRecorder } from '../../shared/executor/recorder.ts';

const VITEST = /[\\/]node_modules[\\/]vitest[\\/]dist[\\/]/;
const NAMES = ['vitest.config', 'vite.config', 'vitest.workspace', 'vitest.projects'].flatMap((stem) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'].map((extension) => `${stem}.${extension}`),
);

/** Vitest lists a project's folder only to find its config, so no other name in it is an input. */
export function narrowConfigSearch(recorder: ExecutorRecorder): void {
  const narrowed: Interceptor = (args, call) => {
    if (!VITEST.test(callers(6)[0] ?? '')) return call(args);
    for (const name of NAMES) recorder.shared.log.look('entry', join(String(args[0]), name));
    return recorder.unrecorded(() => call(args));
  };
  intercept(fs, 'readdirSync', narrowed);
  intercept(fs.promises, 'readdir', narrowed);
  syncBuiltinESMExports();
}
