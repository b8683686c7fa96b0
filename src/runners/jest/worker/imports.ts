import { isAbsolute } from 'node:path';
import { isInstalled } from '../../../project/paths.ts';
import { callAndReport } from '../../../runtime/trace/call-endings.ts';
import { intercept } from '../../../runtime/intercept.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { RUNNER_FILES } from './protocol.ts';

const watched = new WeakSet<object>();

/**
 * Records Jest's module look-ups, because a specifier may be computed, and a look-up that fails loads no
 * file.
 */
export function watchImports(resolver: object, recorder: Recorder): void {
  if (watched.has(resolver)) return;
  watched.add(resolver);
  intercept(resolver, 'getMockModule', (args, call) => {
    const [from, name] = [String(args[0]), String(args[1])];
    if (isInstalled(from) && /^[\w@]/.test(name) && !RUNNER_FILES.test(from))
      recorder.observe({ kind: 'mockable', name });
    return call(args);
  });
  // Each path that `moduleNameMapper` offers is first looked up here.
  intercept(resolver, 'getModule', (args, call) => {
    const path = String(args[0]);
    if (isAbsolute(path) && !isInstalled(path)) recorder.observe({ kind: 'import', path, specifier: path });
    return call(args);
  });
  for (const method of ['resolveModule', 'resolveModuleAsync']) {
    intercept(resolver, method, (args, call) => {
      const [path, specifier] = [String(args[0]), String(args[1])];
      if (!isInstalled(path) && !isInstalled(specifier))
        recorder.observe({ kind: 'import', path, specifier });
      return callAndReport(method.endsWith('Async') ? 'promise' : 'sync', args, call, (failed) => {
        if (failed) recorder.observe({ kind: 'unresolved', path, specifier });
      });
    });
  }
}
