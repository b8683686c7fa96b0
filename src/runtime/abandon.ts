import { emit } from './events.ts';

// Taken before any test can replace it. Unlike `process.exit`, it calls no listener.
const exitAtOnce = (Reflect.get(process, 'reallyExit') as (code: number) => never).bind(process);

/** Ends a used process that cannot make its run as a new one would. The run loop repeats the run in a new process. */
export function abandonRun(): never {
  emit({ type: 'abandoned' });
  return exitAtOnce(1);
}
