// Loaded first by every Node process and thread that a test starts.
import { closeSync, openSync, writeSync } from 'node:fs';
import { FileLog } from './file-log.ts';
import { withRealFiles } from '../real-files.ts';
import { hidePreload, traceChildren } from './children.ts';
import { traceFiles } from './files.ts';

const [open, write, close] = [openSync, writeSync, closeSync];
const { stringify } = JSON;

export function trace(log: string, preload: string): void {
  const files = new FileLog((observation) => {
    try {
      withRealFiles(() => {
        const descriptor = open(log, 'a');
        write(descriptor, `${stringify({ ...observation, by: 'child' })}\n`);
        close(descriptor);
      });
    } catch {
      // The run is over and its folder is gone.
    }
  });
  hidePreload(preload);
  // A thread that shares its parent's variables has the preload among its options.
  if (process.execArgv[1] === preload) process.execArgv.splice(0, 2);
  traceChildren({ preload: () => preload, started: (command) => files.observe(command) });
  traceFiles({
    log: () => files,
    isTool: () => false,
    load: (path) => {
      files.load(path);
      return undefined;
    },
  });
}
