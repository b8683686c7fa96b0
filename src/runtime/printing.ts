// Tells what a test prints, in order with its other events. A pipe would deliver that at any later time.
import { emit } from './events.ts';
import { intercept } from './intercept.ts';

/** For a process whose console writes to its standard streams, and that makes only plain runs. */
export function reportPrinting(): void {
  for (const stream of [process.stdout, process.stderr]) {
    intercept(stream, 'write', (args, call) => {
      const [text] = args;
      if (typeof text === 'string' || Buffer.isBuffer(text)) emit({ type: 'printed', text: String(text) });
      return call(args);
    });
  }
}
