// Loaded first by every Node process and thread that a test starts. It records inputs, and loads the run's variant.
import Module from 'node:module';
import { intercept } from '../intercept.ts';
import { withRealFiles } from '../real-files.ts';
import { MARK, reportAsChild } from './child-report.ts';
import { traceChildren } from './children.ts';
import { hidePreload } from './preload-option.ts';

export function trace(preload: string): void {
  hidePreload(preload);
  // A thread that shares its parent's variables has the preload among its options.
  if (process.execArgv[1] === preload) process.execArgv.splice(0, 2);
  const { variant, log, children } = reportAsChild(preload);
  if (variant.size > 0) {
    intercept(Module.prototype, '_compile', (args, call) => {
      const [code, path] = args.map(String) as [string, string];
      if (variant.has(path) && !code.includes(MARK)) withRealFiles(() => log()?.load(path));
      return call(args);
    });
  }
  traceChildren(children);
}
