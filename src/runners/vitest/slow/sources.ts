// Gives Vite the variant's text as it reads the modules that the worker asks for, and records those modules.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import vm from 'node:vm';
import { digestOf } from '../../../project/digests.ts';
import { isInstalled, pathOf } from '../../../project/paths.ts';
import { callers } from '../../../runtime/callers.ts';
import { intercept, isRecord } from '../../../runtime/intercept.ts';
import type { Collector } from '../../shared/collector.ts';
import type { ExecutorRecorder, RecordingScope } from '../../shared/executor/recorder.ts';

const VITE = /[\\/]node_modules[\\/](?:rolldown-)?vite[\\/]dist[\\/]/;
const CALLER_DEPTH = 8;

interface Serving {
  /** By absolute path. */
  variant: ReadonlyMap<string, string>;
  recorder: ExecutorRecorder;
  /** The scope in which the worker's calls are answered. */
  scope: RecordingScope;
  collector: Collector;
}

/** Vite transforms a module only when it is about to be evaluated, and in a new process it has kept none. */
export function serveSources({ variant, recorder, scope, collector }: Serving): void {
  const served = new Set<string>();
  intercept(fs.promises, 'readFile', (args, call) => {
    const path = pathOf(args[0]);
    if (path === undefined || recorder.log !== scope.log || isInstalled(path)) return call(args);
    const isModule = VITE.test(callers(CALLER_DEPTH)[0] ?? '') && typeof args[1] === 'string';
    const bytes = isModule ? recorder.unrecorded(() => bytesAt(path)) : undefined;
    if (!bytes) return call(args);

    const replaced = variant.get(path);
    const stamp = replaced === undefined ? { digest: digestOf(bytes), probed: false } : undefined;
    collector.take({ type: 'inputs', inputs: [{ kind: 'module', path, stamp }] });
    if (replaced === undefined) return Promise.resolve(bytes.toString(args[1] as BufferEncoding));
    served.add(path);
    collector.take({ type: 'applied', path });
    return Promise.resolve(replaced);
  });
  // Before Vitest 4, a global set-up shares the worker's transforms. It runs here, where no guard is.
  intercept(vm, 'runInThisContext', (args, call) => {
    const path = isRecord(args[1]) ? pathOf(args[1]['filename']) : undefined;
    if (path !== undefined && served.has(path))
      throw new Error(`Redproof does not let a global set-up load the changed text of ${path}.`);
    return call(args);
  });
  syncBuiltinESMExports();
}

function bytesAt(path: string): Buffer | undefined {
  try {
    return fs.readFileSync(path);
  } catch {
    // Vite's own read then fails in the same way, and is recorded.
    return undefined;
  }
}
