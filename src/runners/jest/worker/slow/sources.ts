// Gives Jest and its transformers the variant's text as they read a file, and records each module that is compiled.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { isAbsolute } from 'node:path';
import vm from 'node:vm';
import { isScript } from '../../../../model/endings.ts';
import { fileDigest } from '../../../../project/digests.ts';
import { isInstalled, pathOf } from '../../../../project/paths.ts';
import { callers } from '../../../../runtime/callers.ts';
import { intercept, isRecord } from '../../../../runtime/intercept.ts';
import type { Recorder } from '../../../../runtime/trace/recorder.ts';
import { RUNNER_FILES, TOOLCHAIN } from '../protocol.ts';

const CALLER_DEPTH = 12;
const GO_BETWEEN = /[\\/]node_modules[\\/]graceful-fs[\\/]/;
const TYPE_CHECKER = /[\\/]node_modules[\\/](?:typescript|ts-jest)[\\/]/;
const RUNTIME = /[\\/]node_modules[\\/]jest-runtime[\\/]/;

/**
 * `variant` maps absolute paths to their text. Call this before Jest loads, and the function that it gives
 * once the tests have ended.
 */
export function serveSources(variant: ReadonlyMap<string, string>, recorder: Recorder): () => void {
  const [served, compiled] = [new Set<string>(), new Set<string>()];
  /** What a type checker read, with the digest of each file. */
  const checked = new Map<string, string>();
  const compiling = (options: unknown): void => {
    const path = isRecord(options) ? (options['filename'] ?? options['identifier']) : undefined;
    if (typeof path !== 'string' || !isAbsolute(path) || RUNNER_FILES.test(path)) return;
    if (!RUNTIME.test(callers(CALLER_DEPTH)[0] ?? '')) return;
    compiled.add(path);
    recorder.evaluating(path, served.has(path));
  };

  intercept(fs, 'readFileSync', (args, call) => {
    const path = pathOf(args[0]);
    if (path === undefined || !recorder.log || RUNNER_FILES.test(path)) return call(args);
    const caller = callers(CALLER_DEPTH).find((file) => !GO_BETWEEN.test(file)) ?? '';
    if (!TOOLCHAIN.test(caller)) return call(args);
    const text = variant.get(path);
    if (text !== undefined) served.add(path);
    // Jest parses such a module, and compiles nothing for it.
    if (path.endsWith('.json') && RUNTIME.test(caller)) recorder.evaluating(path, text !== undefined);
    const isChecked = TYPE_CHECKER.test(caller) && isScript(path) && !isInstalled(path);
    if (isChecked)
      checked.set(
        path,
        recorder.unrecorded(() => fileDigest(path)),
      );
    if (text !== undefined) return args[1] === undefined ? Buffer.from(text) : text;
    return isChecked ? recorder.unrecorded(() => call(args)) : call(args);
  });

  intercept(vm, 'compileFunction', (args, call) => (compiling(args[2]), call(args)));
  for (const name of ['Script', 'SourceTextModule']) {
    const Class: unknown = Reflect.get(vm, name);
    if (typeof Class !== 'function') continue;
    const construct: ProxyHandler<typeof Class>['construct'] = (target, args: unknown[], newTarget) => {
      compiling(args[1]);
      return Reflect.construct(target, args, newTarget) as object;
    };
    Reflect.set(vm, name, new Proxy(Class, { construct }));
  }
  syncBuiltinESMExports();
  // A compiled module is an input as a whole already.
  return () => {
    for (const [path, digest] of checked)
      if (!compiled.has(path)) recorder.observe({ kind: 'file', path, digest, by: 'checker' });
  };
}
