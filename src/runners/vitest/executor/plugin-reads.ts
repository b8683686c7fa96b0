// A plugin may read a file once and keep it. What it has read therefore counts for each module that it handles later.
import type { Observation } from '../../../model/inputs.ts';
import { pathOf } from '../../../project/paths.ts';
import { callAndReport, type OnEnd } from '../../../runtime/trace/call-endings.ts';
import { FileLog } from '../../../runtime/trace/file-log.ts';
import { intercept } from '../../../runtime/intercept.ts';
import type { ExecutorRecorder } from '../../shared/executor/recorder.ts';

/** The hooks that handle one module, each with the place of that module's id among its arguments. */
const ID_AT = { resolveId: 1, load: 0, transform: 1 };
const NO_READ = new Set<Observation['kind']>(['written', 'unchanged', 'appended', 'left', 'trace']);

const watched = new WeakSet<object>();

export function watchKeptReads(plugin: object, recorder: ExecutorRecorder): void {
  if (watched.has(plugin)) return;
  watched.add(plugin);
  const kept = new Map<string, Observation>();
  for (const [name, idAt] of Object.entries(ID_AT)) {
    const hook: unknown = Reflect.get(plugin, name);
    const [owner, method] = typeof hook === 'object' && hook !== null ? [hook, 'handler'] : [plugin, name];
    intercept(owner, method, (args, call) => {
      const moduleLog = recorder.log;
      if (!moduleLog) return call(args);
      const modulePath = pathOf(String(args[idAt]).replace(/\?.*$/, ''));
      const log = new FileLog((seen) => {
        moduleLog.observe(seen);
        // A plugin that loads a module from the module's own file has not read that for any other.
        if (!NO_READ.has(seen.kind) && !('path' in seen && seen.path === modulePath))
          kept.set(JSON.stringify(seen), seen);
      });
      // A hook that gives nothing has left the module to others. One that throws has handled it.
      const onEnd: OnEnd = (failed, answer) => {
        if (!failed && answer instanceof Promise) return;
        if (failed || (answer !== null && answer !== undefined))
          for (const seen of kept.values()) moduleLog.observe(seen);
      };
      const answer = recorder.within({ log }, () => callAndReport('sync', args, call, onEnd));
      return answer instanceof Promise ? callAndReport('promise', [], () => answer, onEnd) : answer;
    });
  }
}
