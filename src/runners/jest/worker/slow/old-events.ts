// Hands on the events of any version of jest-circus in the form that Jest 29 gives them.
import type { FileRun } from '../file-run.ts';
import type { CircusEvent, CircusState, Environment, Test } from '../internals.ts';
import { testsUnder } from '../tests.ts';

export type Listener = (event: CircusEvent, state: CircusState) => void;

/** The run's own handler of events, apart from any that the environment has. */
export function listenerOf(run: FileRun, { global }: Environment): Listener {
  const relay: Environment = { global };
  run.listenTo(relay);
  return (event, state) => void relay.handleTestEvent?.(event, state);
}

export function followCircus(environment: Environment, listener: Listener): void {
  /** An old version announces a test before it knows whether to skip it, and never again. */
  let announced: Test | undefined;
  const take: Listener = (event, state) => {
    const name: string = event.name;
    if (name === 'run_start') {
      for (const test of testsUnder(state.rootDescribeBlock)) test.failing ??= false;
    } else if (announced && (name === 'hook_start' || name === 'test_fn_start')) {
      listener({ name: 'test_started', test: announced }, state);
    }
    if (name !== 'error') announced = name === 'test_start' && 'test' in event ? event.test : undefined;
    listener(event, state);
  };
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    // The environment's own handler may skip a test or add an error. Jest does not wait for that of an uncaught error.
    const pending = own?.(event, state);
    if (!pending || event.name === 'error') return take(event, state);
    return Promise.resolve(pending).then(() => take(event, state));
  };
}
