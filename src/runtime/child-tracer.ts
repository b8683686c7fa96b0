// Loaded first by every Node process and thread that a test starts.
import { closeSync, openSync, writeSync } from 'node:fs';
import type { Input } from './events.ts';
import { preloadOption, traceChildren } from './trace-children.ts';
import { traceFiles } from './trace-files.ts';

const [open, write, close] = [openSync, writeSync, closeSync];
const { stringify } = JSON;

export function trace(log: string, preload: string): void {
  const seen = new Set<string>();
  const record = (input: Input): void => {
    const line = stringify(input);
    if (seen.has(line)) return;
    seen.add(line);
    try {
      const descriptor = open(log, 'a');
      write(descriptor, `${line}\n`);
      close(descriptor);
    } catch {
      // The run is over and its folder is gone.
    }
  };
  hideOption(preloadOption(preload));
  traceChildren({ preload: () => preload, started: (command) => record(['commands', command]) });
  traceFiles({
    read: (path) => record(['elsewhere', path]),
    load: (path) => {
      record(['elsewhere', path]);
      return undefined;
    },
    absent: (path) => record(['absent', path]),
  });
}

/** The program sees the variable as the test passed it. */
function hideOption(option: string): void {
  const given = process.env['NODE_OPTIONS'];
  if (given === option) delete process.env['NODE_OPTIONS'];
  else if (given?.includes(option)) process.env['NODE_OPTIONS'] = given.replace(`${option} `, '');
}
