// The entry of a test process for Vitest's pools of threads. It runs another entry in a thread, as if that
// were the process. Its arguments are the guard's preload, that entry, and the entry's own arguments.
import { pathToFileURL } from 'node:url';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { withPreload } from '../../../runtime/trace/preload-option.ts';

type Sent = (error: null) => void;

if (parentPort) {
  const port = parentPort;
  const { entry } = workerData as { entry: string };
  process.send = (message: unknown, ...rest: unknown[]): boolean => {
    port.postMessage(message);
    (rest.find((value) => typeof value === 'function') as Sent | undefined)?.(null);
    return true;
  };
  // As on a channel between processes, messages wait for the first listener.
  process.on('newListener', function start(event) {
    if (event !== 'message') return;
    process.off('newListener', start);
    port.on('message', (message: unknown) => process.emit('message', message, undefined));
  });
  await import(pathToFileURL(entry).href);
} else {
  const [guard = '', entry, ...argv] = process.argv.slice(2);
  const thread = new Worker(new URL(import.meta.url), {
    argv,
    workerData: { entry },
    // The guard puts itself only in the threads that start during a guarded run.
    env: withPreload({ ...process.env }, guard),
  });
  process.on('message', (message) => thread.postMessage(message));
  process.on('disconnect', () => process.exit(1));
  thread.on('message', (message: object) => process.send?.(message));
  thread.on('exit', (code) => process.exit(code));
}
